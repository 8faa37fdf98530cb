#pragma once
#include <functional>
#include <memory>
#include <vector>

#include "core/raster/bins.h"
#include "core/raster/tile.h"
#include "core/shade/layers.h"
#include "core/shade/resolve.h"

namespace rasterd {

// All that one thread needs to take a tile from its bin to its pixels.
struct TileWorker {
  Tile tile;
  Layers layers;
  ShadeScratch scratch;
  PixelSums sums;
};

// Leaves the nearest surface at each of the tile's samples. Blended ones count as masked.
inline void DrawNearest(const ShadeFrame& shading, TileWorker& worker) {
  DrawOpaque(worker.tile);
  worker.layers.Draw(shading, Blending::kAsMask, worker.tile, worker.scratch);
}

// Visits the tiles of a frame in parallel. Keeps its workers' memory from pass to pass.
class TileWorkers {
 public:
  // Calls `draw` with each tile that has a primitive loaded into the worker, and `clear` with boxes
  // of pixels that make up the rest of the image.
  void Run(const Viewport& viewport, const Bins& bins, const std::function<void(TileWorker&)>& draw,
           const std::function<void(const Box& pixels)>& clear);

 private:
  std::vector<std::unique_ptr<TileWorker>> workers_;
};

}  // namespace rasterd
