#include <fmt/core.h>

#include "core/inspect/pictures/painting.h"
#include "core/inspect/stages/stages.h"

namespace rasterd {
namespace {

void Record(TileVisit& visit, Frame& frame) {
  const Tile& tile = visit.worker.tile;
  frame.bins.pixels[tile.index] = tile.primitives.size() - 1;
}

}  // namespace

Pass BinsPass() { return TileStagePass(Channel::kBins, StageReads(), Record); }

Picture PaintBins(const Frame& frame) {
  const Image<uint32_t>& counts = frame.bins;
  const uint32_t most = Largest(counts);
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

}  // namespace rasterd
