#pragma once
#include "core/math/matrix.h"

namespace rasterd {

// A matrix as a scale, then a rotation, then a translation. Shear is lost.
struct Decomposed {
  Vec3 translation = {0, 0, 0};
  Vec4 rotation = {0, 0, 0, 1};  // a quaternion; one of length zero turns nothing
  Vec3 scale = {1, 1, 1};

  [[nodiscard]] Mat4 Matrix() const {
    const Mat4 turn = rotation == Vec4{0, 0, 0, 0} ? Mat4{} : Rotation(rotation);
    return Translation(translation) * turn * Scaling(scale);
  }
};

// The quaternion has unit length, and a mirror shows in the scale of x.
Decomposed Decompose(const Mat4& m);

}  // namespace rasterd
