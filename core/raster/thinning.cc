#include "core/raster/thinning.h"

#include <vector>

#include "core/base/parallel.h"
#include "core/raster/tile.h"

namespace rasterd {
namespace {

struct Finder {
  void FindSeen() {
    tile.slots.fill(kEmptySlot);
    DrawOpaque(tile);
    std::vector<bool> listed(tile.primitives.size());
    for (const Slot slot : tile.slots) {
      if (slot != kEmptySlot && !listed[slot]) seen.push_back(tile.primitives[slot]);
      listed[slot] = true;
    }
  }

  Tile tile;
  std::vector<const Primitive*> seen;
};

}  // namespace

void DropHiddenPrimitives(const Viewport& viewport, bool pixel_centres, Bins& bins) {
  bins.SortIntoTiles(viewport);
  std::vector<Finder> finders(WorkerCount());
  ParallelForWorkers(viewport.TileCount(), [&](size_t index, size_t worker) {
    Finder& finder = finders[worker];
    finder.tile.Load(viewport, bins, static_cast<int>(index));
    finder.FindSeen();
    if (!pixel_centres || finder.tile.layout->count == 1) return;
    finder.tile.layout = &LayoutOf(Antialias::kNone);
    finder.FindSeen();
  });
  // Only now, when no other tile reads them.
  for (const Finder& finder : finders) {
    for (const Primitive* primitive : finder.seen) primitive->tags.seen = true;
  }
  bins.KeepSeen();
}

}  // namespace rasterd
