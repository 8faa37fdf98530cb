#pragma once
#include "core/math/vector.h"

namespace rasterd {

// A triangle as it lies round one of its corners.
struct Wedge {
  // The product of two normals that face opposite ways is below this.
  static constexpr double kOpposed = -0.8;

  // The corners go counter-clockwise.
  Wedge(Vec3 apex, Vec3 next, Vec3 previous)
      : first(next - apex), second(previous - apex), normal(Normalize(Cross(first, second))) {}

  // Whether a wedge with the same apex faces the other way, and lies over the middle of this one.
  // The two sides of a quad may be cut along different diagonals, so the edges need not agree, and
  // the quad may be bent.
  [[nodiscard]] bool IsBackedBy(const Wedge& other) const {
    constexpr double kRounding = 1e-6;
    if (!(Dot(normal, other.normal) < kOpposed)) return false;
    const Vec3 across = Cross(normal, Normalize(Normalize(first) + Normalize(second)));
    return Dot(Normalize(other.first), across) > -kRounding &&
           Dot(Normalize(other.second), across) < kRounding;
  }

  Vec3 first, second, normal;
};

}  // namespace rasterd
