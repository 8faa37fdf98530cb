#include "core/shade/shadow/nearest_around.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/parallel.h"
#include "core/shade/effects/depth_image.h"

namespace rasterd {
namespace {

constexpr int kCell = NearestAround::kCell;

Image<float> LeastInCells(const Image<float>& depths) {
  Image<float> cells((depths.width + kCell - 1) / kCell, (depths.height + kCell - 1) / kCell,
                     kNoDepth);
  ParallelRanges(cells.height, 16, [&](size_t first, size_t end) {
    for (auto row = static_cast<int>(first); row < static_cast<int>(end); ++row) {
      // The last cells overlap the ones before.
      const int top = std::min(row * kCell, depths.height - kCell);
      for (int column = 0; column < cells.width; ++column) {
        const float* corner = &depths.At(std::min(column * kCell, depths.width - kCell), top);
        std::array<float, kCell> least{};
        least.fill(kNoDepth);
        for (int y = 0; y < kCell; ++y, corner += depths.width) {
          for (int x = 0; x < kCell; ++x) least[x] = corner[x] < least[x] ? corner[x] : least[x];
        }
        cells.At(column, row) = std::ranges::min(least);
      }
    }
  });
  return cells;
}

// Each cell takes the least of the nine that are `step` apart around it.
void Spread(int step, Image<float>& cells, Image<float>& scratch) {
  for (int y = 0; y < cells.height; ++y) {
    const float* above = cells.Row(std::max(y - step, 0));
    const float* below = cells.Row(std::min(y + step, cells.height - 1));
    for (int x = 0; x < cells.width; ++x)
      scratch.At(x, y) = std::min({above[x], cells.At(x, y), below[x]});
  }
  for (int y = 0; y < cells.height; ++y) {
    const float* row = scratch.Row(y);
    for (int x = 0; x < cells.width; ++x) {
      cells.At(x, y) =
          std::min({row[std::max(x - step, 0)], row[x], row[std::min(x + step, cells.width - 1)]});
    }
  }
}

}  // namespace

void NearestAround::Build(const Image<float>& depths) {
  Image<float> level = LeastInCells(depths);
  Image<float> scratch(level.width, level.height);
  rows = level.height;
  levels = 1 + static_cast<int>(std::bit_width<unsigned>(std::max(level.width, rows) / 4U));
  cells.Resize(level.width, rows * levels);
  for (int number = 0; number < levels; ++number) {
    Spread(number == 0 ? 1 : 1 << (number - 1), level, scratch);
    std::ranges::copy(level.pixels, cells.Row(number * rows));
  }
}

}  // namespace rasterd
