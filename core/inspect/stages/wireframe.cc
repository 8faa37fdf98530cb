#include <fmt/core.h>

#include "core/inspect/pictures/painting.h"
#include "core/inspect/stages/edges.h"
#include "core/inspect/stages/stages.h"

namespace rasterd {
namespace {

void Record(TileVisit& visit, Frame& frame) { MarkEdges(visit.worker.tile, frame.wireframe); }

}  // namespace

Pass WireframePass() { return TileStagePass(Channel::kWireframe, StageReads(), Record); }

Picture PaintWireframe(const Frame& frame) {
  const Image<uint8_t>& marks = frame.wireframe;
  return {MapPixels(marks, [](uint8_t on_edge) { return on_edge ? kSkyBlue : kClear; }),
          fmt::format("the edges of {} kept triangles", WithCommas(frame.stats.kept))};
}

}  // namespace rasterd
