#pragma once
#include <algorithm>

#include "core/import/marks/placed_mesh.h"

namespace rasterd {

// A backdrop is at least this many times as wide as the box round all the rest.
inline constexpr double kBackdropWidths = 1.5;
// Its relief is at most this share of its width.
inline constexpr double kBackdropRelief = 0.01;
inline constexpr size_t kMostBackdrops = 3;

inline double LongestSide(const Bounds& box) {
  return box.IsEmpty() ? 0 : std::max({box.Size().x, box.Size().y, box.Size().z});
}

// Whether a box can hold the subject of a model that is `width` wide.
inline bool IsNarrow(const Bounds& box, double width) {
  return !box.IsEmpty() && LongestSide(box) * kBackdropWidths <= width;
}

// Whether a sample of the triangles lies in a few planes, but for some that are close together.
bool MayHaveBackdrop(PlacedMeshes meshes);

}  // namespace rasterd
