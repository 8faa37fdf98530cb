#pragma once
#include "core/raster/tile_pixels.h"
#include "core/shade/rays.h"

namespace rasterd {

// The depth of a pixel that shows nothing. It is finite, so that differences are never NaN.
inline constexpr float kNoDepth = 1e37F;

// Turns the depth buffer of a tile that was drawn with one sample into depths along rays.forward.
class DepthConverter {
 public:
  DepthConverter(const Viewport& viewport, const Rays& rays);

  void Convert(const Tile& tile, TilePixels<float>& out) const;

 private:
  // The depth is the ratio of two planes over a pixel's x and y, its stored depth, and 1.
  Vec4f numerator_, denominator_;
};

}  // namespace rasterd
