#include "core/math/matrix.h"

#include <cmath>
#include <utility>

namespace rasterd {
namespace {

Vec3 Column(const Mat4& m, int column) { return {m[0][column], m[1][column], m[2][column]}; }

}  // namespace

Mat4 operator*(const Mat4& a, const Mat4& b) {
  Mat4 product;
  for (int r = 0; r < 4; ++r) {
    for (int c = 0; c < 4; ++c) {
      product[r][c] = a[r][0] * b[0][c] + a[r][1] * b[1][c] + a[r][2] * b[2][c] + a[r][3] * b[3][c];
    }
  }
  return product;
}

Mat4 Translation(Vec3 offset) {
  Mat4 m;
  for (int axis = 0; axis < 3; ++axis) m[axis][3] = offset[axis];
  return m;
}

Mat4 Scaling(Vec3 factors) {
  return FromAxes({factors.x, 0, 0}, {0, factors.y, 0}, {0, 0, factors.z});
}

Mat4 Rotation(Vec4 quaternion) {
  const auto [x, y, z, w] = quaternion;
  const double s = 2 / (x * x + y * y + z * z + w * w);
  return FromAxes({1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
                  {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
                  {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)});
}

Mat4 FromAxes(Vec3 x, Vec3 y, Vec3 z) {
  Mat4 m;
  for (int r = 0; r < 3; ++r) m[r] = {x[r], y[r], z[r], 0};
  return m;
}

Mat4 Transpose(const Mat4& m) {
  Mat4 transposed;
  for (int r = 0; r < 4; ++r) transposed[r] = {m[0][r], m[1][r], m[2][r], m[3][r]};
  return transposed;
}

// Gauss-Jordan elimination with partial pivoting.
std::optional<Mat4> Inverse(const Mat4& m) {
  Mat4 left = m;
  Mat4 right;
  for (int c = 0; c < 4; ++c) {
    int pivot = c;
    for (int r = c + 1; r < 4; ++r) {
      if (std::abs(left[r][c]) > std::abs(left[pivot][c])) pivot = r;
    }
    std::swap(left[c], left[pivot]);
    std::swap(right[c], right[pivot]);
    const double divisor = left[c][c];
    if (!std::isnormal(divisor)) return std::nullopt;
    for (int k = 0; k < 4; ++k) {
      left[c][k] /= divisor;
      right[c][k] /= divisor;
    }
    for (int r = 0; r < 4; ++r) {
      const double factor = r == c ? 0 : left[r][c];
      for (int k = 0; k < 4; ++k) {
        left[r][k] -= factor * left[c][k];
        right[r][k] -= factor * right[c][k];
      }
    }
  }
  return right;
}

double Determinant3(const Mat4& m) { return Dot(Column(m, 0), Cross(Column(m, 1), Column(m, 2))); }

Mat4 NormalMatrix(const Mat4& m) {
  const Vec3 x = Cross(Column(m, 1), Column(m, 2));
  const Vec3 y = Cross(Column(m, 2), Column(m, 0));
  const Vec3 z = Cross(Column(m, 0), Column(m, 1));
  double largest = 0;
  for (int r = 0; r < 3; ++r) {
    largest = std::max({largest, std::abs(x[r]), std::abs(y[r]), std::abs(z[r])});
  }
  if (largest == 0) return {};
  const double divisor = Dot(Column(m, 0), x) < 0 ? -largest : largest;
  return FromAxes(x / divisor, y / divisor, z / divisor);
}

}  // namespace rasterd
