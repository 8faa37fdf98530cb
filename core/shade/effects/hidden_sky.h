#pragma once
#include "core/image/image.h"

namespace rasterd {

// What stands over one cell of the ground, in cells' widths. It counts as solid in between.
struct Column {
  float bottom = 0;
  float top = -1;  // below `bottom` if there is nothing
};

inline constexpr int kSkyCells = 80;

// For each cell of a square of kSkyCells, the share of an even sky's light that the columns hide.
Image<float> FindHiddenSky(const Image<Column>& columns);

}  // namespace rasterd
