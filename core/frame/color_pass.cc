#include "core/frame/color_pass.h"

#include "core/raster/tile_pixels.h"
#include "core/shade/resolve.h"

namespace rasterd {

bool DrawColor(const ShadeFrame& pass, Color background, TileWorker& worker, Image<Rgba8>& image) {
  DrawOpaque(worker.tile);
  PrefetchForWriting(worker.tile.pixels, image);
  worker.layers.Draw(pass, Blending::kKeep, worker.tile, worker.scratch);
  const bool any = ShadeTile(pass, worker.tile, worker.layers, worker.scratch, worker.sums);
  TilePixels<Rgba8> pixels;
  ResolveTile(worker.tile, worker.sums, background, pixels);
  CopyToImage(worker.tile, pixels.data(), image);
  return any;
}

}  // namespace rasterd
