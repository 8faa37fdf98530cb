#pragma once
#include <array>
#include <span>

#include "core/math/bounds.h"
#include "core/scene/scene.h"

namespace rasterd {

// What a scene sweeps as it turns about the vertical through a centre: a stack of discs.
class Sweep {
 public:
  // `bounds` is the box around the scene's vertices. It also sweeps `points`, which lie within the
  // box's heights.
  Sweep(const Scene& scene, const Bounds& bounds, Vec3 centre, std::span<const Vec3> points);

  // From the centre, along a direction in upright axes.
  [[nodiscard]] double Reach(Vec3 direction) const;
  // Of the sphere around the centre that holds it.
  [[nodiscard]] double Radius() const;

 private:
  static constexpr int kDiscs = 1024;
  using Radii = std::array<double, kDiscs>;

  double bottom_ = 0;
  double thickness_ = 0;
  Radii squared_radii_;  // negative where a disc holds no vertex
};

}  // namespace rasterd
