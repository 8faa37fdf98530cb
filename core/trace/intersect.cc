#include "core/trace/intersect.h"

#include <bit>
#include <cmath>

#include "core/base/error.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/trace/intersect.cc"
#include <hwy/foreach_target.h>

#include "core/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

// One ray meets eight boxes or triangles at a time, or four twice.
constexpr hn::CappedTag<float, kBvhWidth> kWide;
constexpr int kWideLanes = hn::MaxLanes(kWide);
using Wide = hn::Vec<hn::CappedTag<float, kBvhWidth>>;
using Eight = std::array<float, kBvhWidth>;

template <class Mask>
HWY_INLINE uint32_t BitsOfWide(Mask mask) {
  std::array<uint8_t, 8> bytes{};
  hn::StoreMaskBits(kWide, mask, bytes.data());
  return bytes[0];
}

// A ray in the space of one tree.
class Walk {
 public:
  HWY_INLINE Walk(const RayScene& scene, const Ray& ray, Vec3f origin, Vec3f direction, RayHit& hit)
      : scene_(scene),
        ray_(ray),
        hit_(hit),
        origin_{origin.x, origin.y, origin.z},
        direction_{direction.x, direction.y, direction.z} {
    for (int axis = 0; axis < 3; ++axis) {
      // No product may be zero times infinity.
      const float step = direction_[axis];
      inverse_[axis] = 1 / std::copysign(std::max(std::abs(step), 1e-20F), step);
      entries_[axis] = std::signbit(step) ? axis + 3 : axis;
      exits_[axis] = std::signbit(step) ? axis : axis + 3;
    }
  }

  // Calls visit(leaf), the nearest first, until it returns true. Returns whether it did.
  template <class Visit>
  HWY_INLINE bool ForEachLeaf(const BvhNode* nodes, const Visit& visit) {
    struct Waiting {
      int32_t child;
      float distance;
    };
    std::array<Waiting, size_t{kBvhWidth} * kMostBvhLevels> stack;
    Waiting* top = stack.data();
    for (int32_t next = 0;;) {
      if (next < 0) {
        if (visit(~next)) return true;
      } else {
        const BvhNode& node = nodes[next];
        alignas(32) Eight distances;
        uint32_t met = MeetBoxes(node, distances);
        if (met != 0 && (met & (met - 1)) == 0) {
          next = node.children[std::countr_zero(met)];
          continue;
        }
        for (const Waiting* first = top; met != 0; met &= met - 1) {
          const int k = std::countr_zero(met);
          Waiting* place = top++;
          for (; place != first && place[-1].distance < distances[k]; --place) *place = place[-1];
          *place = {node.children[k], distances[k]};
        }
      }
      do {
        if (top == stack.data()) return false;
      } while ((--top)->distance > hit_.distance * kRounding);
      next = top->child;
    }
  }

  // Returns whether the ray has its answer. Without `item`, each triangle has its own.
  HWY_INLINE bool MeetTree(const TriangleTree& tree, uint32_t item) {
    return ForEachLeaf(tree.nodes.data(),
                       [&](int32_t leaf) HWY_ATTR { return MeetBlock(tree.blocks[leaf], item); });
  }

 private:
  // So that rounding loses no box: Ize, "Robust BVH ray traversal".
  static constexpr float kRounding = 1 + 5e-7F;

  HWY_INLINE uint32_t MeetBoxes(const BvhNode& node, Eight& distances) const {
    uint32_t met = 0;
    for (int k = 0; k < kBvhWidth; k += kWideLanes) {
      const auto to = [&](int plane, int axis) HWY_ATTR {
        return (hn::Load(kWide, &node.planes[plane][k]) - hn::Set(kWide, origin_[axis])) *
               hn::Set(kWide, inverse_[axis]);
      };
      const Wide entry =
          hn::Max(hn::Max(to(entries_[0], 0), to(entries_[1], 1)),
                  hn::Max(to(entries_[2], 2), hn::Set(kWide, ray_.start / kRounding)));
      const Wide exit = hn::Min(hn::Min(to(exits_[0], 0), to(exits_[1], 1)),
                                hn::Min(to(exits_[2], 2), hn::Set(kWide, hit_.distance)));
      hn::Store(entry, kWide, &distances[k]);
      met |= BitsOfWide(entry <= exit * hn::Set(kWide, kRounding)) << k;
    }
    return met;
  }

  // Woop, Benthin and Wald, "Watertight ray/triangle intersection": the corners are sheared until
  // the ray runs along an axis, and two triangles then find the same value for the edge that they
  // share.
  HWY_INLINE bool MeetBlock(const TriangleBlock& block, uint32_t item) {
    const int longer = std::abs(direction_[0]) >= std::abs(direction_[1]) ? 0 : 1;
    const int along = std::abs(direction_[longer]) >= std::abs(direction_[2]) ? longer : 2;
    const int across = along == 2 ? 0 : along + 1;
    const int up = along == 0 ? 2 : along - 1;
    alignas(32) std::array<Eight, 3> weights;
    uint32_t met = 0;
    for (int k = 0; k < kBvhWidth; k += kWideLanes) {
      const auto sheared = [&](int corner, int axis) HWY_ATTR {
        const auto offset = [&](int of) HWY_ATTR {
          return hn::Load(kWide, &block.corners[corner][of][k]) - hn::Set(kWide, origin_[of]);
        };
        return offset(axis) - offset(along) * hn::Set(kWide, direction_[axis] * inverse_[along]);
      };
      const auto edge = [&](int from, int to) HWY_ATTR {
        return sheared(from, across) * sheared(to, up) - sheared(from, up) * sheared(to, across);
      };
      const Wide a = edge(1, 2);
      const Wide b = edge(2, 0);
      const Wide c = edge(0, 1);
      const Wide zero = hn::Zero(kWide);
      met |= BitsOfWide(hn::Or(hn::And(hn::And(a >= zero, b >= zero), c >= zero),
                               hn::And(hn::And(a <= zero, b <= zero), c <= zero)))
             << k;
      hn::Store(a + b + c, kWide, &weights[0][k]);
      hn::Store(b, kWide, &weights[1][k]);
      hn::Store(c, kWide, &weights[2][k]);
    }
    for (; met != 0; met &= met - 1) {
      const int k = std::countr_zero(met);
      const TriangleName name = {item != kNoItem ? item : block.items[k], block.triangles[k]};
      if (name == ray_.leaves || weights[0][k] == 0) continue;
      const float distance = DistanceTo(block, k);
      const bool is_nearer =
          distance < hit_.distance || (distance == hit_.distance && name < hit_.name);
      if (!(distance > ray_.start && is_nearer)) continue;
      hit_ = {name, distance, weights[1][k] / weights[0][k], weights[2][k] / weights[0][k]};
      if (ray_.asks_if_blocked && scene_.is_solid[name.item] != 0) return true;
    }
    return false;
  }

  // By the triangle's plane, which stays exact on a floor of any size.
  [[nodiscard]] HWY_INLINE float DistanceTo(const TriangleBlock& block, int k) const {
    const auto corner = [&](int number) {
      const auto& of = block.corners[number];
      return Vec3{of[0][k], of[1][k], of[2][k]};
    };
    const Vec3 normal = rasterd::Cross(corner(1) - corner(0), corner(2) - corner(0));
    const double facing = rasterd::Dot(normal, Vec3{direction_[0], direction_[1], direction_[2]});
    return static_cast<float>(
        rasterd::Dot(normal, corner(0) - Vec3{origin_[0], origin_[1], origin_[2]}) / facing);
  }

  const RayScene& scene_;
  const Ray& ray_;
  RayHit& hit_;
  std::array<float, 3> origin_, direction_, inverse_;
  std::array<int, 3> entries_, exits_;  // of a node's planes
};

HWY_NOINLINE HWY_FLATTEN void MeetInstances(const RayScene& scene, const Ray& ray, RayHit& hit) {
  const auto meet = [&](int32_t leaf) HWY_ATTR {
    const auto& [item, tree, to_tree] = scene.instances[leaf];
    const Vec3f origin = Narrow(TransformPoint(to_tree, Widen(ray.origin)));
    const Vec3f direction = Narrow(TransformDirection(to_tree, Widen(ray.direction)));
    return IsFinite(origin + direction) &&
           Walk(scene, ray, origin, direction, hit).MeetTree(scene.of_meshes[tree], item);
  };
  Walk(scene, ray, ray.origin, ray.direction, hit).ForEachLeaf(scene.over_instances.data(), meet);
}

}  // namespace

HWY_FLATTEN void Intersect(const RayScene& scene, std::span<const Ray> rays, RayHit* hits) {
  for (size_t i = 0; i < rays.size(); ++i) {
    if (i % 32 == 0) ThrowIfStopped();
    const Ray& ray = rays[i];
    RayHit hit = {{}, ray.reach, 0, 0};
    if (IsFinite(ray.origin + ray.direction) &&
        !Walk(scene, ray, ray.origin, ray.direction, hit).MeetTree(scene.loose, kNoItem) &&
        !scene.instances.empty()) {
      MeetInstances(scene, ray, hit);
    }
    hits[i] = hit;
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void Intersect(const RayScene& scene, std::span<const Ray> rays, RayHit* hits) {
  RASTERD_DISPATCH(Intersect)(scene, rays, hits);
}

}  // namespace rasterd
#endif
