#pragma once
#include <span>
#include <vector>

#include "core/math/decompose.h"
#include "core/scene/deform.h"

namespace rasterd {

// Blends a skin's joints for each vertex. Both arguments must outlive it.
class JointBlender {
 public:
  JointBlender(const Deformation& deformation, std::span<const Mat4> joints);

  // A vertex with no weight follows the first joint, which must exist.
  [[nodiscard]] Mat4 MatrixAt(size_t vertex) const;

 private:
  template <class Visit>
  double ForEachInfluence(size_t vertex, const Visit& visit) const;
  [[nodiscard]] Mat4 DualQuaternionBlend(size_t vertex) const;

  const Deformation& deformation_;
  std::span<const Mat4> joints_;
  std::vector<Decomposed> decomposed_;  // only for dual quaternions
};

}  // namespace rasterd
