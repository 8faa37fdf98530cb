#include "core/scene/farthest.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/base/error.h"
#include "core/mesh/vertices.h"
#include "core/scene/lens.h"

namespace rasterd {
namespace {

// An affine function of a position in a mesh.
struct Plane {
  Vec3 normal;
  double offset;

  [[nodiscard]] double At(Vec3 p) const { return Dot(normal, p) + offset; }
};

Plane RowOf(const Mat4& m, int row) { return {{m[row][0], m[row][1], m[row][2]}, m[row][3]}; }

// How wide its points or lines are, in the finished picture's pixels.
double StrokeOf(const Item& item) {
  if (item.mesh->topology == Topology::kTriangles) return 0;
  return item.mesh->topology == Topology::kPoints ? item.material->point_size
                                                  : item.material->line_width;
}

// The view's volume as one item sees it.
class Frustum {
 public:
  Frustum(const Item& item, const View& view)
      : depth_(RowOf(Scaling({1, 1, -1}) * view.view * item.transform, 2)) {
    const Mat4 to_clip = view.projection * view.view * item.transform;
    const double spare = 2 + StrokeOf(item) * view.pixel_scale;
    const std::array<double, 3> reach = {1 + spare / view.width, 1 + spare / view.height, 1 + 1e-9};
    const Plane w = RowOf(to_clip, 3);
    for (int side = 0; side < kSides; ++side) {
      const Plane along = RowOf(to_clip, side / 2);
      const double sign = side % 2 == 0 ? 1 : -1;
      const Vec3 normal = w.normal * reach[side / 2] + along.normal * sign;
      // A point's square shows before its centre does.
      sides_[side] = {normal, w.offset * reach[side / 2] + along.offset * sign +
                                  item.mesh->point_size * Length(normal)};
    }
  }

  [[nodiscard]] double Depth(Vec3 p) const { return depth_.At(p); }

  // A bit for each side that the point is outside of.
  [[nodiscard]] uint8_t Outcode(Vec3 p) const {
    unsigned code = 0;
    for (int side = 0; side < kSides; ++side) code |= (sides_[side].At(p) >= 0 ? 0U : 1U) << side;
    return static_cast<uint8_t>(code);
  }

  // Of what is left of a triangle or a line inside.
  [[nodiscard]] double FarthestOf(std::vector<Vec3> corners) const {
    for (const Plane& side : sides_) {
      std::vector<Vec3> kept;
      for (size_t i = 0; i < corners.size(); ++i) {
        const Vec3 a = corners[i];
        const Vec3 b = corners[(i + 1) % corners.size()];
        if (side.At(a) >= 0) kept.push_back(a);
        if ((side.At(a) >= 0) == (side.At(b) >= 0)) continue;
        kept.push_back(a + (b - a) * (side.At(a) / (side.At(a) - side.At(b))));
      }
      corners = std::move(kept);
    }
    double farthest = 0;
    for (const Vec3 corner : corners) farthest = std::max(farthest, Depth(corner));
    return farthest;
  }

 private:
  static constexpr int kSides = 6;
  Plane depth_;
  std::array<Plane, kSides> sides_{};
};

bool MayReachBeyond(const Bounds& box, const Frustum& frustum, double depth) {
  unsigned shared = ~0U;
  bool beyond = false;
  for (int corner = 0; corner < 8; ++corner) {
    shared &= frustum.Outcode(box.Corner(corner));
    beyond = beyond || frustum.Depth(box.Corner(corner)) > depth;
  }
  return shared == 0 && beyond;
}

// The greatest of measure(i), and 0. What is not a number is passed over.
template <class Measure>
double Greatest(size_t count, const Measure& measure) {
  constexpr size_t kGrain = 1 << 14;
  std::vector<double> parts(count / kGrain + 1, 0);
  ParallelRanges(count, kGrain, [&](size_t begin, size_t end) {
    double greatest = 0;
    for (size_t i = begin; i < end; ++i) greatest = std::max(greatest, measure(i));
    parts[begin / kGrain] = greatest;
  });
  return std::ranges::max(parts);
}

double FarthestOfMesh(const Mesh& mesh, const Frustum& frustum) {
  Buffer<uint8_t> codes(mesh.positions.size());
  const double inside = Greatest(codes.size(), [&](size_t i) {
    codes[i] = frustum.Outcode(Widen(mesh.positions[i]));
    return codes[i] == 0 ? frustum.Depth(Widen(mesh.positions[i])) : 0;
  });
  if (std::ranges::all_of(codes, [](uint8_t code) { return code == 0; })) return inside;
  const auto size = static_cast<size_t>(mesh.topology);
  return std::max(inside, Greatest(mesh.PrimitiveCount(), [&](size_t primitive) {
                    const auto indices = std::span(mesh.indices).subspan(primitive * size, size);
                    unsigned all = ~0U;
                    unsigned any = 0;
                    for (const uint32_t index : indices) {
                      all &= codes[index];
                      any |= codes[index];
                    }
                    if (all != 0 || any == 0) return 0.0;
                    std::vector<Vec3> corners;
                    for (const uint32_t index : indices)
                      corners.push_back(Widen(mesh.positions[index]));
                    return frustum.FarthestOf(std::move(corners));
                  }));
}

}  // namespace

double FarthestInView(std::span<const Item> items, const View& view) {
  if (view.lens) return FarthestInView(items, EnclosingPinhole(view));
  double farthest = 0;
  for (const Item& item : items) {
    ThrowIfStopped();
    const Frustum frustum(item, view);
    if (item.mesh->bounds.IsEmpty() || !MayReachBeyond(item.mesh->bounds, frustum, farthest))
      continue;
    farthest = std::max(farthest, FarthestOfMesh(*item.mesh, frustum));
  }
  return farthest;
}

}  // namespace rasterd
