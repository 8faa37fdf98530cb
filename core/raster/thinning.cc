#include "core/raster/thinning.h"

#include <atomic>
#include <memory>
#include <vector>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/raster/tile.h"

namespace rasterd {
namespace {

void MarkSeen(Tile& tile) {
  tile.slots.fill(kEmptySlot);
  DrawOpaque(tile);
  for (const Slot slot : tile.slots) {
    if (slot == kEmptySlot) continue;
    std::atomic_ref(tile.primitives[slot]->tags.seen).store(true, std::memory_order_relaxed);
  }
}

}  // namespace

void DropHiddenPrimitives(const Viewport& viewport, bool pixel_centres, Bins& bins,
                          const std::stop_token& stop) {
  bins.SortIntoTiles(viewport.TileCount());
  std::vector<std::unique_ptr<Tile>> tiles(WorkerCount());
  ParallelForWorkers(viewport.TileCount(), [&](size_t index, size_t worker) {
    ThrowIfStopped(stop);
    if (!tiles[worker]) tiles[worker] = std::make_unique<Tile>();
    Tile& tile = *tiles[worker];
    tile.Load(viewport, bins, static_cast<int>(index));
    MarkSeen(tile);
    if (!pixel_centres || tile.layout->count == 1) return;
    tile.layout = &LayoutOf(Antialias::kNone);
    MarkSeen(tile);
  });
  bins.KeepSeen();
}

}  // namespace rasterd
