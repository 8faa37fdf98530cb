#pragma once
#include <array>
#include <optional>

#include "core/math/vector.h"

namespace rasterd {

// Acts on column vectors: m[row][column]. The identity at first.
struct Mat4 {
  std::array<std::array<double, 4>, 4> rows = {
      {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

  std::array<double, 4>& operator[](size_t row) { return rows[row]; }
  const std::array<double, 4>& operator[](size_t row) const { return rows[row]; }
  bool operator==(const Mat4&) const = default;
};

Mat4 operator*(const Mat4& a, const Mat4& b);

inline Vec4 operator*(const Mat4& m, Vec4 v) {
  const auto row = [&](int r) {
    return m[r][0] * v.x + m[r][1] * v.y + m[r][2] * v.z + m[r][3] * v.w;
  };
  return {row(0), row(1), row(2), row(3)};
}

// Both ignore the last row.
inline Vec3 TransformDirection(const Mat4& m, Vec3 v) {
  const auto row = [&](int r) { return m[r][0] * v.x + m[r][1] * v.y + m[r][2] * v.z; };
  return {row(0), row(1), row(2)};
}
inline Vec3 TransformPoint(const Mat4& m, Vec3 p) {
  return TransformDirection(m, p) + Vec3{m[0][3], m[1][3], m[2][3]};
}

Mat4 Translation(Vec3 offset);
Mat4 Scaling(Vec3 factors);
// From a quaternion of any length but zero.
Mat4 Rotation(Vec4 quaternion);
// The matrix that takes the X, Y and Z axes to these.
Mat4 FromAxes(Vec3 x, Vec3 y, Vec3 z);
Mat4 Transpose(const Mat4& m);
// Nothing if `m` is singular.
std::optional<Mat4> Inverse(const Mat4& m);
// Of the upper 3x3; negative when the matrix mirrors.
double Determinant3(const Mat4& m);
// Turns normals as `m` turns points, with its largest entry scaled to one. Works when `m` flattens.
Mat4 NormalMatrix(const Mat4& m);

}  // namespace rasterd
