#pragma once
#include <array>

#include "core/image/image.h"
#include "core/math/vector.h"

namespace rasterd {

// An equirectangular image, blurred by GGX lobes of rising roughness: the first sum of Karis's
// split sum ("Real Shading in Unreal Engine 4", 2013). The last level is the irradiance over pi,
// since the lobe at roughness 1 is the cosine.
struct EnvironmentMap {
  static constexpr int kLevels = 9;  // evenly spaced from roughness 0 to 1
  // Of the first levels; the rest are as wide as the last of these. Each is half as high.
  static constexpr std::array<int, 4> kWidths = {1024, 256, 96, 64};

  explicit EnvironmentMap(Image<Vec3f> image);

  Image<Vec3f> source;
  std::array<Image<Vec3f>, kLevels> levels;
};

}  // namespace rasterd
