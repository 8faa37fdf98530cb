#pragma once
#include <array>

#include "core/image/image.h"
#include "core/math/vector.h"

// The light that rays have found in some rows of a picture, before the noise is filtered. Each
// value is a sum over a pixel's fragments, by their shares of it.
namespace rasterd {

// How far the filter looks from a pixel. Every plane has a margin this wide, which holds zeros
// beyond the picture.
inline constexpr int kFilterReach = 32;

using BandPlane = Image<float>;
using BandPlanes = std::array<BandPlane, 3>;

// A noisy part of the light. Only `light` over `detail` is filtered, so textures stay sharp.
struct NoisyLight {
  BandPlanes light;
  BandPlanes detail;
  BandPlane variance;  // of the mean of `light`'s channels
};

enum class Noisy {
  kLamps,
  kDiffuse,
  kMirroredSky,
  kMirroredScene,  // and what is seen through glass
  kClear,          // no light, but the share of the background that shows through glass
  kCount,
};

struct LightBand {
  // Only the parts that are named get memory.
  LightBand(int picture_width, int picture_rows,
            const std::array<bool, static_cast<size_t>(Noisy::kCount)>& parts);

  // Moves down the picture, and keeps the rows that it still holds.
  void Advance();

  [[nodiscard]] size_t PlaceOf(int x, int y) const {
    return size_t{1} * (y - top + kFilterReach) * lit.width + x + kFilterReach;
  }

  int width, rows;  // without the margins
  int top = 0;
  std::array<NoisyLight, static_cast<size_t>(Noisy::kCount)> noisy;
  BandPlanes emitted;
  BandPlanes unlit;        // which needs no tone map
  BandPlane lit, covered;  // the shares of the lit surfaces, and of all
  // Of the lit surfaces. Positions are from the eye, in the ray space's units.
  BandPlanes normals, positions;
};

}  // namespace rasterd
