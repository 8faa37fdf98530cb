#include "core/frame/passes/centres.h"
#include "core/inspect/pictures/painting.h"
#include "core/inspect/stages/stages.h"
#include "core/raster/tile_pixels.h"

namespace rasterd {
namespace {

void Record(TileVisit& visit, Frame& frame) {
  const Tile& tile = visit.worker.tile;
  CopyToImage(tile, tile.depths.data(), frame.zbuffer);
}

}  // namespace

Pass ZbufferPass() {
  return TileStagePass(Channel::kZbuffer, StageReads({ResourceOf<Centres>()}), Record);
}

Picture PaintZbuffer(const Frame& frame) {
  Picture picture = PaintNearToFar(frame.zbuffer, kFarDepth, 1);
  picture.summary = "what the depth test compares";
  return picture;
}

}  // namespace rasterd
