// Finds the faces that are written once for each side. A triangle is such a twin if at each of its
// corners another twin lies against its back.
#include <algorithm>
#include <iterator>
#include <numeric>
#include <vector>

#include "core/base/stopping.h"
#include "core/import/marks/searches.h"
#include "core/import/marks/twin_probes.h"
#include "core/import/marks/wedge.h"
#include "core/mesh/vertices.h"

namespace rasterd {
namespace {

// The corners that meet at each point.
class Fans {
 public:
  explicit Fans(const JoinedTriangles& triangles)
      : ends_(triangles.points.size(), 0), corners_(triangles.corners.size()) {
    ForEachIndex(corners_.size(), [&](size_t corner) { ++ends_[triangles.corners[corner]]; });
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), 0U);
    ForEachIndex(corners_.size(), [&](size_t corner) {
      corners_[ends_[triangles.corners[corner]]++] = static_cast<uint32_t>(corner);
    });
  }

  [[nodiscard]] std::span<const uint32_t> At(uint32_t point) const {
    return {corners_.data() + (point == 0 ? 0 : ends_[point - 1]), corners_.data() + ends_[point]};
  }

 private:
  std::vector<uint32_t> ends_;
  Buffer<uint32_t> corners_;
};

class TwinFinder {
 public:
  explicit TwinFinder(const JoinedTriangles& triangles)
      : triangles_(triangles),
        fans_(triangles),
        normals_(MakeBuffer(triangles.Count(),
                            [&](size_t t) { return Narrow(Normalize(triangles.Normal(t))); })) {}

  // Those of `candidates` that others of them back.
  [[nodiscard]] Buffer<uint8_t> Backed(const Buffer<uint8_t>& candidates) const {
    return MakeBuffer(candidates.size(), [&](size_t t) -> uint8_t {
      return candidates[t] != 0 && IsBacked(t, candidates) ? 1 : 0;
    });
  }

 private:
  // The middle of a larger fan would take quadratic time, so the other corners decide.
  static constexpr size_t kLargestFan = 256;

  [[nodiscard]] uint32_t PointAfter(size_t corner, size_t steps) const {
    return triangles_.corners[JoinedTriangles::Turn(corner, steps)];
  }

  [[nodiscard]] Wedge WedgeAt(size_t corner) const {
    const auto point = [&](size_t steps) { return triangles_.points[PointAfter(corner, steps)]; };
    return {point(0), point(1), point(2)};
  }

  [[nodiscard]] bool IsBacked(size_t triangle, const Buffer<uint8_t>& candidates) const {
    bool any = false;
    for (size_t corner = 3 * triangle; corner < 3 * triangle + 3; ++corner) {
      const std::span<const uint32_t> fan = fans_.At(triangles_.corners[corner]);
      if (fan.size() > kLargestFan) continue;
      const auto is_opposed = [&](uint32_t other) {
        return Dot(normals_[triangle], normals_[other / 3]) < Wedge::kOpposed;
      };
      if (std::ranges::none_of(fan, is_opposed)) return false;
      const auto is_reversed = [&](uint32_t other) {
        return PointAfter(other, 1) == PointAfter(corner, 2) &&
               PointAfter(other, 2) == PointAfter(corner, 1);
      };
      if (std::ranges::any_of(fan, is_reversed)) return true;
      const auto backs = [&](uint32_t other) {
        return candidates[other / 3] != 0 && is_opposed(other) &&
               WedgeAt(corner).IsBackedBy(WedgeAt(other));
      };
      if (std::ranges::none_of(fan, backs)) return false;
      any = true;
    }
    return any;
  }

  const JoinedTriangles& triangles_;
  Fans fans_;
  Buffer<Vec3f> normals_;
};

}  // namespace

void MarkTwins(PlacedMeshes meshes, size_t all_triangles) {
  const auto shows_backs = [](const PlacedMesh* placed) { return placed->material->double_sided; };
  if (std::ranges::none_of(meshes, shows_backs)) return;
  const SnapGrid lattice(meshes);
  const Bounds box = ProbeForTwins(meshes, lattice, all_triangles);
  if (box.IsEmpty()) return;
  std::vector<PlacedMesh*> near;
  std::ranges::copy_if(meshes, std::back_inserter(near), [&](const PlacedMesh* placed) {
    return AreNear(placed->box, box, lattice.CellSize());
  });
  const JoinedTriangles triangles(near, lattice);
  const TwinFinder finder(triangles);
  const Buffer<uint8_t> proper = MakeBuffer(
      triangles.Count(), [&](size_t t) -> uint8_t { return triangles.IsProper(t) ? 1 : 0; });
  // The second round drops a face that only has a frame behind it, round the same corners.
  MarkJoined(near, finder.Backed(finder.Backed(proper)), FaceMarks::kTwin);
}

}  // namespace rasterd
