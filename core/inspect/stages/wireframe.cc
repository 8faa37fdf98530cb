#include <fmt/core.h>

#include "core/inspect/pictures/painting.h"
#include "core/inspect/stages/edges.h"
#include "core/inspect/stages/stages.h"

namespace rasterd {
namespace {

void Record(const ShadeFrame& /*pass*/, TileWorker& worker, Image<uint8_t>& marks) {
  MarkEdges(worker.tile, marks);
}

Picture Paint(const Frame& frame, const Image<uint8_t>& marks) {
  return {MapPixels(marks, [](uint8_t on_edge) { return on_edge ? kSkyBlue : kClear; }),
          fmt::format("the edges of {} kept triangles", WithCommas(frame.stats.kept))};
}

}  // namespace

constexpr Stage<uint8_t> stage::kWireframe = {
    .name = "wireframe", .panel = 4, .record_tile = Record, .marks_only = true, .paint = Paint};

}  // namespace rasterd
