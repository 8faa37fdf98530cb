#include "core/scene/skinning.h"

#include <optional>

namespace rasterd {
namespace {

void AddScaled(Mat4& sum, const Mat4& matrix, double weight) {
  for (size_t row = 0; row < 3; ++row) {
    for (size_t column = 0; column < 4; ++column) sum[row][column] += weight * matrix[row][column];
  }
}

struct Quaternion {
  Vec3 vector = {0, 0, 0};
  double scalar = 0;

  void AddScaled(const Quaternion& other, double weight) {
    vector += other.vector * weight;
    scalar += other.scalar * weight;
  }
};

double Dot(const Quaternion& a, const Quaternion& b) {
  return Dot(a.vector, b.vector) + a.scalar * b.scalar;
}

Quaternion operator*(const Quaternion& a, const Quaternion& b) {
  return {b.vector * a.scalar + a.vector * b.scalar + Cross(a.vector, b.vector),
          a.scalar * b.scalar - Dot(a.vector, b.vector)};
}

}  // namespace

JointBlender::JointBlender(const Deformation& deformation, std::span<const Mat4> joints)
    : deformation_(deformation), joints_(joints) {
  if (deformation.dual_quaternion_shares.empty()) return;
  for (const Mat4& joint : joints) decomposed_.push_back(Decompose(joint));
}

// Calls visit(joint, weight), and returns the sum of the weights.
template <class Visit>
double JointBlender::ForEachInfluence(size_t vertex, const Visit& visit) const {
  double total = 0;
  for (const Buffer<Influences>& set : deformation_.influences) {
    for (size_t k = 0; k < 4; ++k) {
      const double weight = set[vertex].weights[k];
      if (!(weight > 0) || set[vertex].joints[k] >= joints_.size()) continue;
      visit(set[vertex].joints[k], weight);
      total += weight;
    }
  }
  return total;
}

Mat4 JointBlender::MatrixAt(size_t vertex) const {
  Mat4 sum = Scaling({0, 0, 0});
  const double total = ForEachInfluence(
      vertex, [&](size_t joint, double weight) { AddScaled(sum, joints_[joint], weight); });
  if (!(total > 0)) return joints_.front();
  const double share = decomposed_.empty() ? 0 : deformation_.dual_quaternion_shares[vertex];
  const double rest = (1 - share) / total;
  sum = Scaling({rest, rest, rest}) * sum;
  if (share > 0) AddScaled(sum, DualQuaternionBlend(vertex), share);
  return sum;
}

// Kavan et al., "Skinning with Dual Quaternions" (2007). Scales are blended linearly, and act
// first.
Mat4 JointBlender::DualQuaternionBlend(size_t vertex) const {
  Quaternion real;
  Quaternion dual;  // twice the paper's
  Vec3 scale = {0, 0, 0};
  std::optional<Quaternion> first;
  const double total = ForEachInfluence(vertex, [&](size_t joint, double weight) {
    const auto& [translation, q, joint_scale] = decomposed_[joint];
    const Quaternion rotation = {{q.x, q.y, q.z}, q.w};
    if (!first) first = rotation;
    const double shorter_way = Dot(*first, rotation) < 0 ? -weight : weight;
    real.AddScaled(rotation, shorter_way);
    dual.AddScaled(Quaternion{translation, 0} * rotation, shorter_way);
    scale += joint_scale * weight;
  });
  const Vec3 translation = (dual * Quaternion{-real.vector, real.scalar}).vector / Dot(real, real);
  const Vec4 rotation = {real.vector.x, real.vector.y, real.vector.z, real.scalar};
  return Decomposed{translation, rotation, scale / total}.Matrix();
}

}  // namespace rasterd
