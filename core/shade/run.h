#pragma once
#include <array>
#include <cstdint>

#include "core/raster/tile.h"

namespace rasterd {

// Fragments are shaded this many at a time, in several short loops that stay in the first cache.
inline constexpr int kRunLength = 256;

// One value for each fragment of a run.
template <class T>
struct alignas(64) Lanes : std::array<T, kRunLength> {};

struct Lanes3 {
  Lanes<float> x, y, z;
};

// Points at which to shade primitives of one tile. Kernels work on whole vectors, so the entries
// up to the next multiple of the vector length are valid too. The slot may be kEmptySlot: nothing
// is read out of bounds for it, and its results mean nothing.
struct Run {
  int count = 0;
  float spacing = 1;      // in pixels between the points that are shaded, for texture footprints
  bool one_slot = false;  // if set, all the slots are the same
  Lanes<Slot> slots;
  Lanes<float> x, y;  // in pixels from the tile's origin
};

// Linear light.
struct RunColors {
  Lanes3 rgb;
  Lanes<float> alpha;
};

}  // namespace rasterd
