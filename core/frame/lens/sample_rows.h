#pragma once
#include <cstdint>

#include "core/frame/lens/lens_map.h"
#include "core/math/color.h"

// The kernels that take a row of the picture from a grid. A row starts at a cell's left edge.
namespace rasterd {

struct PixelRow {
  int x, y, count;
};

enum class PixelOrder { kByRows, kByColumns };

inline constexpr int32_t kBeyondReach = -1;

// For each pixel, the number of the grid's nearest one, or kBeyondReach. It writes whole cells.
void FindNearest(const LensMap& map, const PixelRow& row, const PinholeGrid& grid, PixelOrder order,
                 int32_t* numbers);

// Averages `source`, which a coarse grid drew, over a box for each pixel: in linear light, and
// weighted by alpha.
void FilterColors(const LensMap& map, const PixelRow& row, const PinholeGrid& grid,
                  const Image<Rgba8>& source, Rgba8 beyond_reach, Image<Rgba8>& picture);

}  // namespace rasterd
