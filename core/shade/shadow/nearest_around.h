#pragma once
#include "core/image/image.h"

namespace rasterd {

// For each square cell of a depth map, and for each level, the least depth within kCell << level
// texels of it. The levels lie one below the other.
struct NearestAround {
  static constexpr int kCell = 8;

  // The map must hold a whole cell. The last level reaches at least a quarter of the way across.
  void Build(const Image<float>& depths);

  int rows = 0;  // of one level
  int levels = 0;
  Image<float> cells;
};

}  // namespace rasterd
