#pragma once
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <vector>

#include "core/base/error.h"
#include "core/base/stopping.h"
#include "core/math/vector.h"
#include "core/mesh/mesh.h"

// A face cannot be triangulated until its positions are known. So parsers write each as a fan, and
// note those that do not have three corners.
namespace rasterd {

struct FacePolygon {
  size_t first_index;  // of its fan
  size_t corners;
};

// The triangles of a polygon or a strip, or the segments of a polyline.
inline size_t PrimitivesOfFace(size_t corners, Topology topology) {
  const auto width = static_cast<size_t>(topology);
  return corners < width ? 0 : corners - width + 1;
}

inline Warning ShortFacesWarning() {
  return {"skipped_faces", "Faces with fewer than three corners were skipped."};
}

// Appends nothing for fewer than three corners.
template <class Corners, class List, class ValueOf = std::identity>
void AppendFan(const Corners& corners, List& indices, const ValueOf& value_of = {}) {
  StopCheck check;
  for (size_t i = 2; i < corners.size(); ++i) {
    check.Step();
    for (const size_t corner : {size_t{0}, i - 1, i}) indices.push_back(value_of(corners[corner]));
  }
}

// Replaces the fans in `indices` that do not fit their polygons. Each of `companions` is empty or
// has an entry for each index, and is rearranged alike. Places count from `offset`.
void RecutFans(std::span<const FacePolygon> polygons, size_t offset,
               std::span<const Vec3f> positions, std::span<uint32_t> indices,
               std::initializer_list<std::span<uint32_t>> companions);

}  // namespace rasterd
