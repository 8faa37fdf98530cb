#pragma once
#include <vector>

#include "core/shade/pbr/environment.h"
#include "core/trace/sampling.h"

namespace rasterd {

// Rays read an environment image at this roughness, at which BrightSky's cells are its texels.
inline constexpr float kSkyBlur = 1.0F / (EnvironmentMap::kLevels - 1);

// The parts of an environment that outshine its mean, such as a sun or a soft box, which rays that
// follow a surface would seldom find: Karlik and others, "MIS compensation".
class BrightSky {
 public:
  // It holds for any turn of the environment.
  explicit BrightSky(Environment environment);

  [[nodiscard]] bool IsEmpty() const { return sums_.empty(); }
  [[nodiscard]] float MeanRadiance() const { return mean_; }

  void Sample(const Environment& environment, const RandomPairs& pairs, int count,
              Lanes3& directions) const;
  // For each unit of solid angle.
  void FindDensity(const Environment& environment, const Lanes3& directions, int count,
                   Lanes<float>& out) const;

 private:
  // Cells of equal steps in longitude and latitude, as in an equirectangular image.
  Image<float> densities_;
  std::vector<float> cosines_;  // of each row's top edge, and of the last one's bottom
  std::vector<float> sums_;     // of the rows up to each; the last is 1
  Image<float> sums_in_rows_;
  float mean_ = 0;
};

}  // namespace rasterd
