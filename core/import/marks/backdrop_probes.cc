#include "core/import/marks/backdrop_probes.h"

#include <array>
#include <vector>

#include "core/base/stopping.h"

namespace rasterd {
namespace {

using Triangle = std::array<Vec3, 3>;

struct Slab {
  Vec3 point;
  Vec3 normal;
  double half_thickness;

  [[nodiscard]] bool Holds(Vec3 p) const {
    return std::abs(Dot(p - point, normal)) <= half_thickness;
  }
  [[nodiscard]] bool Holds(const Triangle& t) const {
    return Holds(t[0]) && Holds(t[1]) && Holds(t[2]);
  }
};

Vec3 NormalOf(const Triangle& t) { return Normalize(Cross(t[1] - t[0], t[2] - t[0])); }

std::vector<Triangle> SampleTriangles(PlacedMeshes meshes) {
  constexpr size_t kSampled = 256;
  std::vector<Triangle> sample;
  for (const PlacedMesh* placed : meshes) {
    const size_t step = placed->TriangleCount() / (kSampled / meshes.size() + 2) | 1;
    for (size_t t = 0; t < placed->TriangleCount(); t += step) {
      const Triangle triangle = placed->Corners(t);
      if (Length(NormalOf(triangle)) > 0) sample.push_back(triangle);
    }
  }
  return sample;
}

// Through the triangle that reaches farthest from `centre`.
Slab OutermostSlab(const std::vector<Triangle>& sample, Vec3 centre, double half_thickness) {
  const Triangle outermost = std::ranges::max(sample, {}, [&](const Triangle& t) {
    return std::max({Length(t[0] - centre), Length(t[1] - centre), Length(t[2] - centre)});
  });
  // One triangle of a bumpy ground leans, so the axes are tried too.
  const std::array<Vec3, 4> normals = {{NormalOf(outermost), {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  const auto slab_across = [&](Vec3 normal) { return Slab{outermost[0], normal, half_thickness}; };
  return slab_across(std::ranges::max(normals, {}, [&](Vec3 normal) -> ptrdiff_t {
    const Slab slab = slab_across(normal);
    const auto holds = [&](const Triangle& t) { return slab.Holds(t); };
    return holds(outermost) ? std::ranges::count_if(sample, holds) : 0;
  }));
}

// The box of the vertices that lie in none of the slabs.
Bounds BoxOutside(PlacedMeshes meshes, const std::vector<Slab>& slabs) {
  Bounds box;
  for (const PlacedMesh* placed : meshes) {
    ForEachIndex(placed->mesh->positions.size(), [&](size_t vertex) {
      const Vec3 p = placed->Position(vertex);
      if (std::ranges::none_of(slabs, [&](const Slab& slab) { return slab.Holds(p); })) box.Add(p);
    });
  }
  return box;
}

// A stray part or an aerial also reaches far from the rest, but has little area.
bool HasMuchAreaOutside(PlacedMeshes meshes, const Bounds& sampled, double width) {
  // The sample's box is a little too small.
  const double sampled_width = LongestSide(sampled);
  const Vec3 margin = Vec3{0.1, 0.1, 0.1} * sampled_width;
  const Bounds box = {sampled.low - margin, sampled.high + margin};
  const double needed = 0.75 * sampled_width * sampled_width;
  double area = 0;
  StopCheck check;
  for (const PlacedMesh* placed : meshes) {
    // It may be a tile. Instances are not read.
    if (IsNarrow(placed->box, width)) {
      const double side = LongestSide(placed->box);
      if (!Holds(box, placed->box)) area += side * side;
      continue;
    }
    for (size_t t = 0; t < placed->TriangleCount() && area < needed; ++t) {
      check.Step();
      const auto [a, b, c] = placed->Corners(t);
      if (Holds(box, a) && Holds(box, b) && Holds(box, c)) continue;
      const double own = Length(Cross(b - a, c - a)) / 2;
      if (std::isfinite(own)) area += own;
    }
  }
  return area >= needed;
}

}  // namespace

bool MayHaveBackdrop(PlacedMeshes meshes) {
  // A ground with more is a scan, and so the subject.
  constexpr size_t kFewVertices = 1 << 19;
  const Bounds whole = BoxAround(meshes);
  const double width = LongestSide(whole);
  Bounds narrow_meshes;
  size_t vertices = 0;
  for (const PlacedMesh* placed : meshes) {
    if (IsNarrow(placed->box, width)) narrow_meshes.Add(placed->box);
    vertices += placed->mesh->positions.size();
  }
  std::vector<Triangle> sample = SampleTriangles(meshes);
  std::vector<Slab> slabs;
  while (!sample.empty()) {
    Bounds box;
    for (const Triangle& triangle : sample) {
      for (const Vec3 corner : triangle) box.Add(corner);
    }
    if (IsNarrow(box, width)) return HasMuchAreaOutside(meshes, box, width);
    if (slabs.size() == kMostBackdrops) return false;
    slabs.push_back(OutermostSlab(sample, whole.Centre(), kBackdropRelief * width));
    std::erase_if(sample, [&](const Triangle& triangle) { return slabs.back().Holds(triangle); });
  }
  // The sample has missed the subject, or the subject is lower than the slabs are thick.
  constexpr size_t kFewToJoin = 1 << 14;
  if (IsNarrow(narrow_meshes, width) || vertices <= kFewToJoin) return true;
  return vertices <= kFewVertices && IsNarrow(BoxOutside(meshes, slabs), width);
}

}  // namespace rasterd
