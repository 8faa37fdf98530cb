#include "core/frame/lens/bent_masks.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/parallel.h"
#include "core/frame/lens/sample_rows.h"

namespace rasterd {
namespace {

// A mask of a grid that is not empty, in a form that can be looked up.
class GridMask {
 public:
  GridMask(const Mask& mask, const PinholeGrid& grid)
      : first_(mask.runs.front().begin), bits_(mask.runs.back().end - first_) {
    const auto height = static_cast<uint32_t>(grid.height);
    // In the pinhole's picture, and a grid's pixel wider for the rounding of floats.
    const auto reach = [&](uint32_t x, uint32_t y) {
      for (const double side : {-1.0, 2.0}) {
        area_.Add(Vec3{grid.left + (x + side) / grid.scale, grid.top + (y + side) / grid.scale, 0});
      }
    };
    for (const PixelRun run : mask.runs) {
      std::fill(bits_.begin() + (run.begin - first_), bits_.begin() + (run.end - first_), true);
      const uint32_t left = run.begin / height;
      const uint32_t right = (run.end - 1) / height;
      reach(left, left == right ? run.begin % height : 0);
      reach(right, left == right ? (run.end - 1) % height : height - 1);
    }
  }

  [[nodiscard]] bool MayMeet(const Bounds& area) const {
    return area.low.x <= area_.high.x && area.high.x >= area_.low.x && area.low.y <= area_.high.y &&
           area.high.y >= area_.low.y;
  }

  // False for kBeyondReach.
  [[nodiscard]] bool Holds(int32_t number) const {
    const uint32_t place = static_cast<uint32_t>(number) - first_;
    return place < bits_.size() && bits_[place];
  }

 private:
  uint32_t first_;
  std::vector<bool> bits_;
  Bounds area_;
};

// For each column of a cell, a bit for each row.
using CellColumns = std::array<uint32_t, LensCell::kSide>;

CellColumns LookUp(const LensMap& map, const LensBlock& block, int left, int top,
                   const GridMask& mask) {
  const Box cell =
      Box{left, top, left + LensCell::kSide - 1, top + LensCell::kSide - 1}.Within(block.pixels);
  CellColumns columns{};
  std::array<int32_t, LensCell::kSide> numbers;
  for (int y = 0; y < cell.Height(); ++y) {
    FindNearest(map, {left, top + y, cell.Width()}, block.fine, PixelOrder::kByColumns,
                numbers.data());
    for (int x = 0; x < cell.Width(); ++x) columns[x] |= (mask.Holds(numbers[x]) ? 1U : 0U) << y;
  }
  return columns;
}

Mask Bent(const LensMap& map, const LensBlock& block, const Mask& of_grid) {
  Mask bent;
  if (of_grid.runs.empty()) return bent;
  const GridMask mask(of_grid, block.fine);
  std::vector<std::pair<int, CellColumns>> met;  // by their top rows
  for (int left = block.pixels.left; left <= block.pixels.right; left += LensCell::kSide) {
    met.clear();
    for (int top = block.pixels.top; top <= block.pixels.bottom; top += LensCell::kSide) {
      if (mask.MayMeet(map.cells.At(left >> LensCell::kBits, top >> LensCell::kBits).area)) {
        met.emplace_back(top, LookUp(map, block, left, top, mask));
      }
    }
    for (int x = 0; x < LensCell::kSide; ++x) {
      for (const auto& [top, columns] : met) {
        bent.AppendBits(columns[x], (left + x) * map.lens.height + top);
      }
    }
  }
  return bent;
}

void AddRuns(const Mask& more, Mask& mask) {
  mask.runs.insert(mask.runs.end(), more.runs.begin(), more.runs.end());
}

void PutInOrder(Mask& mask) {
  std::vector<PixelRun> runs = std::exchange(mask.runs, {});
  std::ranges::sort(runs, {}, &PixelRun::begin);
  for (const PixelRun run : runs) mask.Append(run);
}

}  // namespace

void BentMasks::Add(const LensMap& map, const LensBlock& block, const ObjectMasks& of_fine_grid) {
  masks_.objects.resize(of_fine_grid.objects.size());
  ParallelFor(masks_.objects.size(), [&](size_t i) {
    const auto& [visible, amodal] = of_fine_grid.objects[i];
    const Mask bent = Bent(map, block, visible);
    AddRuns(bent, masks_.objects[i].visible);
    AddRuns(amodal.runs == visible.runs ? bent : Bent(map, block, amodal),
            masks_.objects[i].amodal);
  });
}

ObjectMasks BentMasks::Finish() && {
  ParallelFor(masks_.objects.size(), [&](size_t i) {
    PutInOrder(masks_.objects[i].visible);
    PutInOrder(masks_.objects[i].amodal);
  });
  return std::move(masks_);
}

}  // namespace rasterd
