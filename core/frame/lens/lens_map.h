#pragma once
#include <vector>

#include "core/image/image.h"
#include "core/raster/box.h"
#include "core/scene/lens.h"

namespace rasterd {

// How far a colour's filter may reach from its centre, in pixels of its source.
inline constexpr int kWidestFilter = 6;

// What a square of the picture's pixels shows.
struct LensCell {
  static constexpr int kBits = 4;  // its side holds the widest vector
  static constexpr int kSide = 1 << kBits;

  void Add(const LensCell& other);

  Bounds area;  // of the pinhole's picture; empty beyond the lens's reach
  // The most that the lens magnifies a step across, down, and along either diagonal.
  double across = 0, down = 0, diagonal = 0;
};

// A part of the picture, made of whole cells, with the grids that it is taken from.
struct LensBlock {
  Box pixels;
  bool is_reached;  // if not, it has no grids
  // Each pixel's centre is within a quarter of a pixel of one of this grid's.
  PinholeGrid fine;
  // Has at least two pixels along each of the picture's, and room for the filter around them.
  PinholeGrid coarse;
};

// Where each pixel of a picture lies in the pinhole's. It does not depend on the camera's pose.
struct LensMap {
  explicit LensMap(Lens mapped);

  Lens lens;
  Image<float> x, y;  // NaN beyond the lens's reach
  Image<LensCell> cells;
  Bounds area;                    // of all the cells
  std::vector<LensBlock> blocks;  // small enough to bound the memory that their grids take
};

}  // namespace rasterd
