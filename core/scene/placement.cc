#include "core/scene/placement.h"

#include <algorithm>
#include <optional>

#include "core/math/portable.h"

namespace rasterd {
namespace {

Vec3 VectorAt(const double* numbers) { return {numbers[0], numbers[1], numbers[2]}; }

// Rodrigues' formula, which is exact for quarter turns about a coordinate axis.
Mat4 Turn(Vec3 direction, double degrees) {
  const Vec3 axis = Normalize(direction);
  if (axis == Vec3{0, 0, 0} || degrees == 0) return {};
  const double sine = SinDegrees(degrees);
  const double cosine = CosDegrees(degrees);
  const auto turned = [&](Vec3 v) {
    const Vec3 along = axis * Dot(axis, v);
    return along + (v - along) * cosine + Cross(axis, v) * sine;
  };
  return FromAxes(turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1}));
}

Mat4 MatrixOf(StepKind kind, const double* numbers) {
  switch (kind) {
    case StepKind::kTranslation:
      return Translation(VectorAt(numbers));
    case StepKind::kScale:
      return Scaling(VectorAt(numbers));
    case StepKind::kQuaternion: {
      const Vec4 quaternion = {numbers[0], numbers[1], numbers[2], numbers[3]};
      return quaternion == Vec4{0, 0, 0, 0} ? Mat4{} : Rotation(quaternion);
    }
    case StepKind::kTurn:
      return Turn(VectorAt(numbers), numbers[3]);
    case StepKind::kMatrix:
      break;
  }
  Mat4 matrix;
  for (size_t row = 0; row < 3; ++row) std::copy_n(numbers + 4 * row, 4, matrix[row].begin());
  return matrix;
}

}  // namespace

size_t NodePlacement::Add(StepKind kind, std::span<const double> numbers) {
  steps_.push_back({kind, static_cast<uint32_t>(numbers_.size())});
  numbers_.insert(numbers_.end(), numbers.begin(), numbers.end());
  return steps_.back().first;
}

Mat4 NodePlacement::Product(bool scaled) const {
  std::optional<Mat4> product;
  for (const Step& step : steps_) {
    if (!scaled && step.kind == StepKind::kScale) continue;
    const Mat4 matrix = MatrixOf(step.kind, &numbers_[step.first]);
    product = product ? *product * matrix : matrix;
  }
  return product.value_or(Mat4{});
}

Mat4 NodePlacement::UnscaledMatrix() const {
  Mat4 unscaled = Product(/*scaled=*/false);
  const Mat4 whole = Matrix();
  for (size_t row = 0; row < 3; ++row) unscaled[row][3] = whole[row][3];
  return unscaled;
}

Vec3 NodePlacement::Scale() const {
  Vec3 scale = {1, 1, 1};
  for (const Step& step : steps_) {
    if (step.kind == StepKind::kScale) scale = scale * VectorAt(&numbers_[step.first]);
  }
  return scale;
}

}  // namespace rasterd
