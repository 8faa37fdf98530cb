#pragma once
#include <cstdint>

namespace rasterd {

// What became of the primitives. Each triangle is counted once among the five fates, so they add
// up to `triangles`.
struct GeometryStats {
  uint64_t triangles = 0;
  uint64_t lines = 0;
  uint64_t points = 0;

  uint64_t non_finite = 0;  // a vertex is NaN or infinite
  uint64_t clipped = 0;     // wholly outside the view
  uint64_t culled = 0;      // faced away
  uint64_t no_sample = 0;   // has no area, or its box holds no sample
  uint64_t kept = 0;        // binned

  uint64_t cut = 0;  // of all of them, how many the near plane or the guard band cut
};

}  // namespace rasterd
