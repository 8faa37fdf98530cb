#include "core/inspect/pictures/painting.h"
#include "core/inspect/stages/stages.h"
#include "core/raster/tile_pixels.h"

namespace rasterd {
namespace {

void Record(const ShadeFrame& /*pass*/, TileWorker& worker, Image<float>& depths) {
  CopyToImage(worker.tile, worker.tile.depths.data(), depths);
}

Picture Paint(const Frame& /*frame*/, const Image<float>& depths) {
  Picture picture = PaintNearToFar(depths, kFarDepth, 1);
  picture.summary = "what the depth test compares";
  return picture;
}

float ToWindowDepth(float stored) { return stored + 1; }

}  // namespace

constexpr Stage<float> stage::kZbuffer = {.name = "zbuffer",
                                          .panel = 8,
                                          .empty = kFarDepth,
                                          .record_tile = Record,
                                          .moment = Moment::kDrawn,
                                          .paint = Paint,
                                          .to_npy = ToWindowDepth};

}  // namespace rasterd
