#include <fmt/core.h>

#include <array>
#include <bit>

#include "core/inspect/pictures/painting.h"
#include "core/inspect/stages/stages.h"

namespace rasterd {
namespace {

// At the samples of the colour image.
void Record(TileVisit& visit, Frame& frame) {
  Tile& tile = visit.worker.tile;
  tile.layout = tile.viewport->layout;
  visit.holds_centres = false;
  BlockCounts counts{};
  DrawOpaque(tile, &counts);
  const Box blocks = tile.pixels.Shifted(tile.layout->block_bits);
  for (int y = blocks.top; y <= blocks.bottom; ++y) {
    BlockTally* row = frame.blocks.Row(y);
    for (int x = blocks.left, i = (y - blocks.top) * kTileBlockSide; x <= blocks.right; ++x, ++i) {
      row[x] = std::bit_cast<BlockTally>(
          std::array{counts.accepted[i], counts.tested[i], counts.rejected[i], counts.hidden[i]});
    }
  }
}

}  // namespace

Pass BlocksPass() { return TileStagePass(Channel::kBlocks, StageReads(), Record); }

Picture PaintBlocks(const Frame& frame) {
  const Image<BlockTally>& blocks = frame.blocks;
  std::array<uint64_t, 4> totals{};
  ForEachValue(blocks, [&](const BlockTally& block) {
    totals[0] += block.accepted;
    totals[1] += block.tested;
    totals[2] += block.rejected;
    totals[3] += block.hidden;
  });
  // A block shows the most work that any triangle did in it.
  const auto paint = [&](int x, int y) {
    const BlockTally& block = blocks.At(x >> frame.block_bits, y >> frame.block_bits);
    if (block.tested != 0) return kOrange;
    if (block.accepted != 0) return kBlue;
    return block.rejected + block.hidden != 0 ? kSlate : kClear;
  };
  return {MakeImage(frame.width, frame.height, paint),
          fmt::format("{0} x {0} pixels; {1} rejected by depth", 1 << frame.block_bits,
                      WithCommas(totals[3])),
          {CountedKey(kBlue, "accepted", totals[0]), CountedKey(kOrange, "tested", totals[1]),
           CountedKey(kSlate, "rejected", totals[2] + totals[3])}};
}

}  // namespace rasterd
