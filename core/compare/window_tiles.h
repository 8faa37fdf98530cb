#pragma once
#include <memory>
#include <vector>

#include "core/base/parallel.h"
#include "core/raster/tile.h"
#include "core/shade/shade_frame.h"

namespace rasterd {

// Calls visit(worker, tile) in parallel for each tile of a window that starts at a tile's corner.
// Each thread has a Worker of its own.
template <class Worker, class Visit>
void ForEachTileIn(const ShadeFrame& pass, const Box& window, const Visit& visit) {
  const Box tiles = window.Shifted(pass.viewport.tile_bits);
  const int columns = tiles.Width();
  const int count = columns * tiles.Height();
  std::vector<std::unique_ptr<Worker>> workers(WorkerCount());
  ParallelForWorkers(count, [&](size_t index, size_t worker) {
    if (!workers[worker]) workers[worker] = std::make_unique<Worker>();
    const int row = tiles.top + static_cast<int>(index) / columns;
    const int column = tiles.left + static_cast<int>(index) % columns;
    visit(*workers[worker], row * pass.viewport.tile_columns + column);
  });
}

// Where a tile stores a sample of the image's pixel x, y.
inline int PlaceInTile(const Tile& tile, int x, int y, int sample) {
  return tile.layout->SampleOf(tile.layout->PixelAt(x - tile.pixels.left, y - tile.pixels.top),
                               sample);
}

}  // namespace rasterd
