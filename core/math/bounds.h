#pragma once
#include <algorithm>
#include <limits>

#include "core/math/vector.h"

namespace rasterd {

// An axis-aligned box; empty at first.
struct Bounds {
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Vec3 low = {kInfinity, kInfinity, kInfinity};
  Vec3 high = {-kInfinity, -kInfinity, -kInfinity};

  // Points that are not finite are left out.
  void Add(Vec3 p) {
    if (!IsFinite(p)) return;
    low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
  }
  void Add(const Bounds& other) {
    Add(other.low);
    Add(other.high);
  }
  [[nodiscard]] bool IsEmpty() const { return low.x > high.x; }
  [[nodiscard]] Vec3 Centre() const { return (low + high) * 0.5; }
  [[nodiscard]] Vec3 Size() const { return high - low; }
  // Bits 0, 1 and 2 of `index` choose the high x, y and z.
  [[nodiscard]] Vec3 Corner(int index) const {
    return {(index & 1) != 0 ? high.x : low.x, (index & 2) != 0 ? high.y : low.y,
            (index & 4) != 0 ? high.z : low.z};
  }
};

}  // namespace rasterd
