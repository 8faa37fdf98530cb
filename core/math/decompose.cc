#include "core/math/decompose.h"

#include <cmath>

namespace rasterd {
namespace {

// Shepperd's method, which divides by the largest of the four components.
Vec4 QuaternionOfAxes(Vec3 x, Vec3 y, Vec3 z) {
  Vec4 q{};
  if (x.x + y.y + z.z > 0) {
    q = {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z};
  } else if (x.x >= y.y && x.x >= z.z) {
    q = {1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y};
  } else if (y.y >= z.z) {
    q = {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
  } else {
    q = {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x};
  }
  const double length = std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
  if (!(length > 0)) return {0, 0, 0, 1};
  return {q.x / length, q.y / length, q.z / length, q.w / length};
}

}  // namespace

Decomposed Decompose(const Mat4& m) {
  const auto column = [&](size_t i) { return Vec3{m[0][i], m[1][i], m[2][i]}; };
  const double sign = Determinant3(m) < 0 ? -1 : 1;
  return {column(3),
          QuaternionOfAxes(Normalize(column(0)) * sign, Normalize(column(1)), Normalize(column(2))),
          {Length(column(0)) * sign, Length(column(1)), Length(column(2))}};
}

}  // namespace rasterd
