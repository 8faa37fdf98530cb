#include "core/output/tile_pass.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace rasterd {

namespace {

// Tiles side by side. A thread takes a strip at a time: long rows are kind to the memory system.
struct Strip {
  int first_tile, end_tile;
  Bins::Load load;
};

// Each strip goes to the worker that binned most of it, since reading another core's cache can be
// as slow as reading memory. Heavy strips come first, which leaves light ones to even out the end.
std::vector<Strip> PlanStrips(const Viewport& viewport, const Bins& bins, size_t workers) {
  constexpr size_t kStripsPerWorker = 48;
  constexpr size_t kFewEntries = 16;
  const int length =
      std::clamp(static_cast<int>(viewport.TileCount() / (kStripsPerWorker * workers)), 1,
                 std::min(viewport.tile_columns, 16));
  std::vector<Strip> strips;
  for (int row = 0; row < viewport.tile_rows; ++row) {
    const int row_end = (row + 1) * viewport.tile_columns;
    for (int first = row * viewport.tile_columns; first < row_end; first += length) {
      const int end = std::min(first + length, row_end);
      Bins::Load load = bins.LoadOf(first, end);
      if (load.entries < kFewEntries * length) load.worker = row * workers / viewport.tile_rows;
      strips.push_back({first, end, load});
    }
  }
  std::sort(strips.begin(), strips.end(), [](const Strip& a, const Strip& b) {
    return std::tuple(a.load.worker, std::bit_width(b.load.entries), a.first_tile) <
           std::tuple(b.load.worker, std::bit_width(a.load.entries), b.first_tile);
  });
  return strips;
}

}  // namespace

void TilePass::Run(const Viewport& viewport, const Bins& bins, const std::stop_token& stop,
                   const std::function<void(TileWorker&)>& draw,
                   const std::function<void(const Box&)>& clear) {
  std::vector<size_t> share_ends(WorkerCount());
  const std::vector<Strip> strips = PlanStrips(viewport, bins, share_ends.size());
  for (const Strip& strip : strips) ++share_ends[strip.load.worker];
  std::partial_sum(share_ends.begin(), share_ends.end(), share_ends.begin());
  workers_.resize(std::max(workers_.size(), share_ends.size()));

  ParallelForShares(share_ends, [&](size_t index, size_t worker_index) {
    std::unique_ptr<TileWorker>& worker = workers_[worker_index];
    if (!worker) worker = std::make_unique_for_overwrite<TileWorker>();
    const Strip& strip = strips[index];
    Box empty = viewport.PixelsOfTile(strip.first_tile);
    empty.right = empty.left - 1;
    for (int next = strip.first_tile; next < strip.end_tile; ++next) {
      Tile& tile = worker->tile;
      tile.Load(viewport, bins, next);
      if (tile.IsEmpty()) {
        empty.right = tile.pixels.right;
        continue;
      }
      if (!empty.IsEmpty()) clear(empty);
      empty.left = tile.pixels.right + 1;
      ThrowIfStopped(stop);
      draw(*worker);
    }
    if (!empty.IsEmpty()) clear(empty);
  });
}

}  // namespace rasterd
