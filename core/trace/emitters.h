#pragma once
#include <vector>

#include "core/trace/intersect.h"

namespace rasterd {

// The triangles that give light, so that rays can be aimed at them.
class Emitters {
 public:
  explicit Emitters(const RayScene& scene);

  [[nodiscard]] bool IsEmpty() const { return names_.empty(); }

  struct Spot {
    TriangleName name;
    Vec3f place;
    Vec3f normal;
  };
  // From two numbers between 0 and 1.
  [[nodiscard]] Spot Choose(float first, float second) const;

  // How densely Choose covers an item, for each unit of area.
  [[nodiscard]] float DensityOn(uint32_t item) const { return IsEmpty() ? 0 : densities_[item]; }

 private:
  const RayScene& scene_;
  std::vector<TriangleName> names_;
  std::vector<double> sums_;  // of their powers
  std::vector<float> densities_;
};

}  // namespace rasterd
