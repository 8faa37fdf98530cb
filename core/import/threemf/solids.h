#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/math/bounds.h"

namespace rasterd {

// Counter-clockwise from outside.
using FaceCorners = std::array<Vec3, 3>;

// Unit length, or zero for a triangle without area.
inline Vec3 NormalOf(const FaceCorners& corners) {
  return Normalize(Cross(corners[1] - corners[0], corners[2] - corners[0]));
}

inline Bounds BoxOf(const FaceCorners& corners) {
  Bounds box;
  for (const Vec3& corner : corners) box.Add(corner);
  return box;
}

// Numbered closed meshes, in one tree of boxes.
class SolidsMesh {
 public:
  struct Face {
    FaceCorners corners;
    uint32_t solid;
  };

  // Faces without area, or that are not finite, are dropped.
  explicit SolidsMesh(std::vector<Face> faces);

  [[nodiscard]] const Bounds& Box() const { return box_; }
  // Points that lie nearer than this may be meant as one.
  [[nodiscard]] double Tolerance() const { return tolerance_; }
  // The faces whose boxes touch this one, in the order in which they were given.
  [[nodiscard]] std::vector<const Face*> Near(Bounds box) const;
  // The solids that hold the point, in rising order.
  [[nodiscard]] std::vector<uint32_t> Around(Vec3 point) const;

 private:
  // The middle entry of a range is its root, with the box of the whole range.
  struct Entry {
    uint32_t face;
    Bounds box;
  };

  void Build(std::span<Entry> range);
  template <class Reaches, class Visit>
  void Search(std::span<const Entry> range, const Reaches& reaches, const Visit& visit) const;

  std::vector<Face> faces_;
  std::vector<Entry> tree_;
  Bounds box_;
  double tolerance_ = 0;
};

}  // namespace rasterd
