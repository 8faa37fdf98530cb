#include "core/frame/tile_workers.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace rasterd {

void TileWorkers::Run(const Viewport& viewport, const Bins& bins,
                      const std::function<void(TileWorker&)>& draw,
                      const std::function<void(const Box&)>& clear) {
  // A thread takes a strip of tiles at a time: longer rows are kinder to the memory system.
  constexpr int kStripsPerWorker = 48;
  const int threads = static_cast<int>(WorkerCount());
  const int length =
      std::clamp(viewport.TileCount() / (kStripsPerWorker * threads), 1, viewport.tile_columns);
  const int strips_in_row = (viewport.tile_columns + length - 1) / length;
  workers_.resize(std::max<size_t>(workers_.size(), threads));

  const auto draw_strip = [&](size_t strip, size_t worker_index) {
    std::unique_ptr<TileWorker>& worker = workers_[worker_index];
    if (!worker) worker = std::make_unique_for_overwrite<TileWorker>();
    const int row = static_cast<int>(strip) / strips_in_row;
    const int first = static_cast<int>(strip) % strips_in_row * length;
    const int end = std::min(first + length, viewport.tile_columns);
    Box empty = viewport.PixelsOfTile(row * viewport.tile_columns + first);
    empty.right = empty.left - 1;
    for (int column = first; column < end; ++column) {
      Tile& tile = worker->tile;
      tile.Load(viewport, bins, row * viewport.tile_columns + column);
      if (tile.IsEmpty()) {
        empty.right = tile.pixels.right;
        continue;
      }
      if (!empty.IsEmpty()) clear(empty);
      empty.left = tile.pixels.right + 1;
      ThrowIfStopped();
      draw(*worker);
    }
    if (!empty.IsEmpty()) clear(empty);
  };
  ParallelForWorkers(size_t{1} * strips_in_row * viewport.tile_rows, draw_strip);
}

}  // namespace rasterd
