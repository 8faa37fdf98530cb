#pragma once
#include <cmath>

#include "core/math/matrix.h"

namespace rasterd {

// `m` has no translation. Loose, so that a matrix typed to two digits passes.
inline bool IsRotation(const Mat4& m) {
  const Mat4 product = m * Transpose(m);
  bool is_rotation = Determinant3(m) > 0;
  for (int r = 0; r < 3; ++r) {
    for (int c = 0; c < 3; ++c) {
      is_rotation = is_rotation && std::abs(product[r][c] - (r == c ? 1 : 0)) < 0.05;
    }
  }
  return is_rotation;
}

}  // namespace rasterd
