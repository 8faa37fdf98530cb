#include <fmt/core.h>

#include "core/inspect/pictures/painting.h"
#include "core/inspect/stages/stages.h"

namespace rasterd {
namespace {

void Record(const ShadeFrame& /*pass*/, TileWorker& worker, Image<uint32_t>& counts) {
  counts.pixels[worker.tile.index] = worker.tile.primitives.size() - 1;
}

Picture Paint(const Frame& frame, const Image<uint32_t>& counts) {
  const uint32_t most = std::ranges::max(counts.pixels);
  const int side = 1 << frame.tile_bits;
  const auto paint = [&](int x, int y) {
    const uint32_t count = counts.At(x >> frame.tile_bits, y >> frame.tile_bits);
    const bool on_grid = x % side == 0 || y % side == 0;
    if (count == 0) return on_grid ? kSlate : kClear;
    return Mix(RampOfCount(count, most, 0), kInk, on_grid ? 160 : 0);
  };
  return {MakeImage(frame.width, frame.height, paint),
          fmt::format("{} entries in {} tiles of {} x {}", WithCommas(Sum(counts)),
                      WithCommas(CountOtherThan(0U, counts)), side, side),
          {},
          "1",
          WithCommas(std::max(most, 1U)) + " in a tile"};
}

}  // namespace

constexpr Stage<uint32_t> stage::kBins = {
    .name = "bins", .panel = 5, .cell = Cell::kTile, .record_tile = Record, .paint = Paint};

}  // namespace rasterd
