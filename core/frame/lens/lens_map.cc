#include "core/frame/lens/lens_map.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/parallel.h"

namespace rasterd {
namespace {

// The nearest of 3x3 samples in a pixel is at most 0.236 pixels away.
constexpr double kFineSamples = 3;
constexpr double kCoarseSamples = 2;
// Each block transforms and culls the whole scene again, and its buffers are all held at once.
constexpr int64_t kMostGridPixels = 1 << 21;

LensCell CellOf(std::span<const PinholePoint> points) {
  LensCell cell;
  for (const PinholePoint& point : points) {
    if (!point.Exists()) continue;
    const double across = Dot(point.across, point.across);
    const double down = Dot(point.down, point.down);
    cell.area.Add(point.place);
    cell.across = std::max(cell.across, across);
    cell.down = std::max(cell.down, down);
    cell.diagonal =
        std::max(cell.diagonal, (across + down) / 2 + std::abs(Dot(point.across, point.down)));
  }
  return {cell.area, std::sqrt(cell.across), std::sqrt(cell.down), std::sqrt(cell.diagonal)};
}

void MapRowOfCells(int row, LensMap& map) {
  std::vector<PinholePoint> points(map.lens.width);
  const int top = row * LensCell::kSide;
  for (int y = top; y < std::min(top + LensCell::kSide, map.lens.height); ++y) {
    ThrowIfStopped();
    map.lens.Trace(0, y, 1, 0, points);
    for (int x = 0; x < map.lens.width; ++x) {
      map.x.At(x, y) = static_cast<float>(points[x].place.x);
      map.y.At(x, y) = static_cast<float>(points[x].place.y);
    }
    for (int x = 0; x < map.lens.width; x += LensCell::kSide) {
      const int count = std::min(LensCell::kSide, map.lens.width - x);
      map.cells.At(x >> LensCell::kBits, row).Add(CellOf(std::span(points).subspan(x, count)));
    }
  }
}

LensCell SumOf(const Image<LensCell>& cells, const Box& box) {
  LensCell sum;
  for (int y = box.top; y <= box.bottom; ++y) {
    for (int x = box.left; x <= box.right; ++x) sum.Add(cells.At(x, y));
  }
  return sum;
}

bool IsSmallEnough(const PinholeGrid& grid) {
  return std::max(grid.width, grid.height) <= kMaxImageSide &&
         int64_t{grid.width} * grid.height <= kMostGridPixels;
}

// Halves a box of cells until each part's grids are small enough.
void AddBlocks(const Box& cells, LensMap& map) {
  const Box pixels =
      Box{cells.left * LensCell::kSide, cells.top * LensCell::kSide,
          (cells.right + 1) * LensCell::kSide - 1, (cells.bottom + 1) * LensCell::kSide - 1}
          .Within({0, 0, map.lens.width - 1, map.lens.height - 1});
  const LensCell sum = SumOf(map.cells, cells);
  if (sum.area.IsEmpty()) {
    map.blocks.push_back({pixels, false});
    return;
  }
  const PinholeGrid fine = PinholeGrid::Over(sum.area, kFineSamples * sum.diagonal, 1);
  if (IsSmallEnough(fine)) {
    map.blocks.push_back(
        {pixels, true, fine,
         PinholeGrid::Over(sum.area, kCoarseSamples * sum.diagonal, kWidestFilter + 2)});
    return;
  }
  if (cells.Width() == 1 && cells.Height() == 1) {
    throw Error(ErrorKind::kInvalid, "invalid_camera",
                "The camera's distortion changes too fast from one pixel to the next to be drawn. "
                "Check it, and that K is in pixels.");
  }
  Box first = cells;
  Box second = cells;
  if (cells.Width() > cells.Height()) {
    first.right = (cells.left + cells.right) / 2;
    second.left = first.right + 1;
  } else {
    first.bottom = (cells.top + cells.bottom) / 2;
    second.top = first.bottom + 1;
  }
  ThrowIfStopped();
  AddBlocks(first, map);
  AddBlocks(second, map);
}

}  // namespace

void LensCell::Add(const LensCell& other) {
  area.Add(other.area);
  across = std::max(across, other.across);
  down = std::max(down, other.down);
  diagonal = std::max(diagonal, other.diagonal);
}

LensMap::LensMap(Lens mapped)
    : lens(std::move(mapped)), x(lens.width, lens.height), y(lens.width, lens.height) {
  const Box all = Box{0, 0, lens.width - 1, lens.height - 1}.Shifted(LensCell::kBits);
  cells = Image<LensCell>(all.Width(), all.Height(), {});
  ParallelFor(cells.height, [&](size_t row) { MapRowOfCells(static_cast<int>(row), *this); });
  area = SumOf(cells, all).area;
  AddBlocks(all, *this);
}

}  // namespace rasterd
