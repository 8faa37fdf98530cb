#include <fmt/core.h>

#include <array>

#include "core/inspect/pictures/painting.h"
#include "core/inspect/stages/stages.h"
#include "core/raster/tile_pixels.h"

namespace rasterd {
namespace {

void Record(TileVisit& visit, Frame& frame) {
  Tile& tile = visit.worker.tile;
  tile.layout = &LayoutOf(Antialias::kNone);
  TilePixels<int32_t> counts;
  std::fill_n(counts.begin(), (tile.Blocks().bottom + 1) * kTileBlockSide * kBlockSamples, 0);
  CountCoverage(tile, std::span(tile.primitives).subspan(1), counts);
  CopyToImage(tile, reinterpret_cast<const uint32_t*>(counts.data()), frame.overdraw);
}

}  // namespace

Pass OverdrawPass() { return TileStagePass(Channel::kOverdraw, StageReads(), Record); }

Picture PaintOverdraw(const Frame& frame) {
  const Image<uint32_t>& counts = frame.overdraw;
  // A fixed scale, so that two pictures can be compared.
  constexpr std::array kPlaces = {0.12F, 0.38F, 0.56F, 0.72F, 0.86F, 1.0F};
  const auto paint = [&](uint32_t count) {
    return count == 0 ? kClear : Ramp(kPlaces[std::min<size_t>(count, kPlaces.size()) - 1]);
  };
  const auto covered = static_cast<double>(std::max<uint64_t>(CountOtherThan(0U, counts), 1));
  Picture picture{MapPixels(counts, paint), fmt::format("{:.2f} per covered pixel, {} at most",
                                                        static_cast<double>(Sum(counts)) / covered,
                                                        WithCommas(Largest(counts)))};
  for (uint32_t count = 1; count <= kPlaces.size(); ++count) {
    picture.keys.push_back({paint(count), std::to_string(count)});
  }
  picture.keys.back().label += "+";
  return picture;
}

}  // namespace rasterd
