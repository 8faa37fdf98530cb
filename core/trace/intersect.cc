#include "core/trace/intersect.h"

#include <bit>
#include <cmath>
#include <utility>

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
constexpr hn::CappedTag<uint32_t, kBvhWidth> kWideNumbers;
constexpr hn::CappedTag<int32_t, kBvhWidth> kWideKeys;
constexpr int kWideLanes = hn::MaxLanes(kWide);
using Wide = hn::Vec<hn::CappedTag<float, kBvhWidth>>;
using Eight = std::array<float, kBvhWidth>;

template <class Mask>
HWY_INLINE uint32_t BitsOfWide(Mask mask) {
  std::array<uint8_t, 8> bytes{};
  hn::StoreMaskBits(kWide, mask, bytes.data());
  return bytes[0];
}

template <class Children, class Mask>
HWY_INLINE void StoreWaiting(Children children, Mask waits, int32_t* to) {
  if constexpr (kWideLanes == kLanes) {
    StoreChosen(children, waits, to);
  } else {
    hn::StoreU(hn::Compress(children, waits), kWideKeys, to);
  }
}

HWY_INLINE bool IsAnswered(const RayScene& scene, const Ray& ray, const RayHit& hit) {
  return ray.asks_if_blocked && hit.name.item != kNoItem && scene.is_solid[hit.name.item] != 0;
}

// A ray on its way through one tree, in that tree's space.
class Walk {
 public:
  static constexpr int32_t kEnd = 0;  // the root is no node's child

  // Without `item`, each triangle has its own. Returns false if the ray is not finite.
  HWY_INLINE bool Start(const BvhNode* nodes, const TriangleBlock* blocks, uint32_t item,
                        const Ray& of, Vec3f origin, Vec3f direction, RayHit& found) {
    ray = &of;
    hit = &found;
    place = 0;
    nodes_ = nodes;
    blocks_ = blocks;
    item_ = item;
    start_ = of.start * (1 / kRounding);
    origin_ = {origin.x, origin.y, origin.z};
    direction_ = {direction.x, direction.y, direction.z};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      // No product may be zero times infinity.
      const float step = direction_[axis];
      inverse_[axis] = 1 / std::copysign(std::max(std::abs(step), 1e-20F), step);
      const auto backwards = static_cast<int>(std::bit_cast<uint32_t>(step) >> 31);
      entries_[axis] = (axis + 3 * backwards) * kBvhWidth;
      exits_[axis] = (axis + 3 - 3 * backwards) * kBvhWidth;
    }
    waiting_[0] = kEnd;
    depth_ = 1;
    return IsFinite(origin + direction);
  }

  HWY_INLINE void LeaveLeaf() { place = waiting_[--depth_]; }
  HWY_INLINE void GiveUp() { depth_ = 1; }

  // Goes on to the nearest child that it meets, and leaves the others waiting.
  HWY_INLINE void MeetBoxes() {
    const BvhNode& node = nodes_[place];
    alignas(32) std::array<int32_t, kBvhWidth> keys;
    const auto missed = hn::Set(kWideKeys, INT32_MAX);
    auto least = missed;
    for (int k = 0; k < kBvhWidth; k += kWideLanes) {
      const auto to = [&](int plane, int axis) HWY_ATTR {
        return (hn::Load(kWide, &node.planes[plane + k]) - hn::Set(kWide, origin_[axis])) *
               hn::Set(kWide, inverse_[axis]);
      };
      const Wide entry = hn::Max(hn::Max(to(entries_[0], 0), to(entries_[1], 1)),
                                 hn::Max(to(entries_[2], 2), hn::Set(kWide, start_)));
      const Wide exit = hn::Min(hn::Min(to(exits_[0], 0), to(exits_[1], 1)),
                                hn::Min(to(exits_[2], 2), hn::Set(kWide, hit->distance)));
      // The distance without its sign, and with the child in its last bits.
      const auto key = hn::IfThenElse(
          hn::RebindMask(kWideKeys, entry <= exit * hn::Set(kWide, kRounding)),
          (hn::BitCast(kWideKeys, entry) & hn::Set(kWideKeys, INT32_MAX - (kBvhWidth - 1))) |
              hn::Iota(kWideKeys, k),
          missed);
      hn::Store(key, kWideKeys, &keys[k]);
      least = k == 0 ? key : hn::Min(key, least);
    }
    least = hn::MinOfLanes(kWideKeys, least);
    size_t depth = depth_;
    const int32_t on_top = waiting_[depth - 1];
    for (int k = 0; k < kBvhWidth; k += kWideLanes) {
      const auto key = hn::Load(kWideKeys, &keys[k]);
      const auto waits = hn::And(key > least, key < missed);
      StoreWaiting(hn::Load(kWideKeys, &node.children[k]), waits, &waiting_[depth]);
      depth += hn::CountTrue(kWideKeys, waits);
    }
    const int32_t nearest = hn::GetLane(least);
    const int32_t if_none = nearest == INT32_MAX ? -1 : 0;
    place = (on_top & if_none) | (node.children[nearest & (kBvhWidth - 1)] & ~if_none);
    depth_ = depth + if_none;
  }

  // Woop, Benthin and Wald, "Watertight ray/triangle intersection": the corners are sheared until
  // the ray runs along an axis, and two triangles then find the same value for the edge that they
  // share.
  HWY_INLINE void MeetTriangles(const RayScene& scene) {
    const TriangleBlock& block = blocks_[~place];
    const int longer = std::abs(direction_[0]) < std::abs(direction_[1]) ? 1 : 0;
    const int is_last = std::abs(direction_[longer]) < std::abs(direction_[2]) ? 1 : 0;
    const int along = longer + is_last * (2 - longer);
    static constexpr std::array<int, 5> kAxes = {0, 1, 2, 0, 1};
    const int across = kAxes[along + 1];
    const int up = kAxes[along + 2];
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
      const auto inside = hn::Or(hn::And(hn::And(a >= zero, b >= zero), c >= zero),
                                 hn::And(hn::And(a <= zero, b <= zero), c <= zero));
      const auto items =
          item_ != kNoItem ? hn::Set(kWideNumbers, item_) : hn::Load(kWideNumbers, &block.items[k]);
      const auto is_left = hn::And(items == hn::Set(kWideNumbers, ray->leaves.item),
                                   hn::Load(kWideNumbers, &block.triangles[k]) ==
                                       hn::Set(kWideNumbers, ray->leaves.triangle));
      met |= BitsOfWide(hn::AndNot(hn::RebindMask(kWide, is_left), inside)) << k;
      hn::Store(a + b + c, kWide, &weights[0][k]);
      hn::Store(b, kWide, &weights[1][k]);
      hn::Store(c, kWide, &weights[2][k]);
    }
    for (; met != 0; met &= met - 1) {
      const int k = std::countr_zero(met);
      if (weights[0][k] == 0) continue;
      const TriangleName name = {item_ != kNoItem ? item_ : block.items[k], block.triangles[k]};
      const float distance =
          DistanceTo(block, k, item_ == kNoItem && scene.is_mirrored[name.item] != 0);
      const bool is_nearer =
          distance < hit->distance || (distance == hit->distance && name < hit->name);
      if (!(distance > ray->start && is_nearer)) continue;
      *hit = {name, distance, weights[1][k] / weights[0][k], weights[2][k] / weights[0][k]};
      if (IsAnswered(scene, *ray, *hit)) return GiveUp();
    }
  }

  const Ray* ray;
  RayHit* hit;
  int32_t place;  // a node, the complement of a leaf, or kEnd after the first step

 private:
  // So that rounding loses no box: Ize, "Robust BVH ray traversal".
  static constexpr float kRounding = 1 + 5e-7F;

  // By the triangle's plane, which stays exact on a floor of any size.
  [[nodiscard]] HWY_INLINE float DistanceTo(const TriangleBlock& block, int k,
                                            bool is_mirrored) const {
    const auto corner = [&](int number) {
      const auto& of = block.corners[number];
      return Vec3{of[0][k], of[1][k], of[2][k]};
    };
    const Vec3 normal = rasterd::Cross(corner(1) - corner(0), corner(2) - corner(0));
    const double facing = rasterd::Dot(normal, Vec3{direction_[0], direction_[1], direction_[2]});
    const double lag = (facing > 0) != is_mirrored ? 1.0 + kBackFaceLag : 1;
    return static_cast<float>(
        lag * rasterd::Dot(normal, corner(0) - Vec3{origin_[0], origin_[1], origin_[2]}) / facing);
  }

  const BvhNode* nodes_;
  const TriangleBlock* blocks_;
  uint32_t item_;
  float start_;
  std::array<float, 3> origin_, direction_, inverse_;
  std::array<uint8_t, 3> entries_, exits_;  // in a node's planes
  uint32_t depth_;
  std::array<int32_t, size_t{kBvhWidth} * kMostBvhLevels> waiting_;
};

// One walk alone waits for each node, and its branches cannot be foreseen. So many take turns, and
// are sorted by their next step with no branch.
class Walks {
 public:
  static constexpr size_t kMost = 128;

  template <class... Arguments>
  HWY_INLINE void Add(Arguments&&... arguments) {
    Walk& walk = walks_[count_];
    at_nodes_[count_] = &walk;
    count_ += walk.Start(arguments...) ? 1 : 0;
  }

  // `meet` is given the walks that stand at leaves. None are left afterwards.
  template <class Meet>
  HWY_INLINE void Finish(const Meet& meet) {
    std::array<Walk*, kMost + 1> at_leaves;
    size_t nodes = std::exchange(count_, 0);
    size_t leaves = 0;
    const auto sort = [&](Walk* walk) {
      const int32_t place = walk->place;
      at_nodes_[nodes] = at_leaves[leaves] = walk;
      nodes += place > Walk::kEnd ? 1 : 0;
      leaves += place < Walk::kEnd ? 1 : 0;
    };
    for (int turn = 1; nodes + leaves > 0; ++turn) {
      if (turn % 64 == 0) ThrowIfStopped();
      const std::span inner(at_nodes_.data(), std::exchange(nodes, 0));
      for (Walk* walk : inner) walk->MeetBoxes();
      for (Walk* walk : inner) sort(walk);
      const std::span met(at_leaves.data(), std::exchange(leaves, 0));
      meet(met);
      for (Walk* walk : met) walk->LeaveLeaf();
      for (Walk* walk : met) sort(walk);
    }
  }

  HWY_INLINE void FinishAtTriangles(const RayScene& scene) {
    Finish([&](std::span<Walk*> walks) HWY_ATTR {
      for (Walk* walk : walks) walk->MeetTriangles(scene);
    });
  }

 private:
  std::array<Walk, kMost> walks_;
  std::array<Walk*, kMost + 1> at_nodes_;
  size_t count_ = 0;
};

HWY_NOINLINE HWY_FLATTEN void MeetInstances(const RayScene& scene, std::span<const Ray> rays,
                                            RayHit* hits, Walks& outer) {
  for (size_t i = 0; i < rays.size(); ++i) {
    const Ray& ray = rays[i];
    if (IsAnswered(scene, ray, hits[i])) continue;
    outer.Add(scene.over_instances.data(), nullptr, kNoItem, ray, ray.origin, ray.direction,
              hits[i]);
  }
  Walks inner;
  outer.Finish([&](std::span<Walk*> walks) HWY_ATTR {
    for (const Walk* walk : walks) {
      const auto& [item, number, to_tree] = scene.instances[~walk->place];
      const TriangleTree& tree = scene.of_meshes[number];
      const Ray& ray = *walk->ray;
      inner.Add(tree.nodes.data(), tree.blocks.data(), item, ray,
                Narrow(TransformPoint(to_tree, Widen(ray.origin))),
                Narrow(TransformDirection(to_tree, Widen(ray.direction))), *walk->hit);
    }
    inner.FinishAtTriangles(scene);
    for (Walk* walk : walks) {
      if (IsAnswered(scene, *walk->ray, *walk->hit)) walk->GiveUp();
    }
  });
}

}  // namespace

HWY_FLATTEN void Intersect(const RayScene& scene, std::span<const Ray> rays, RayHit* hits) {
  Walks walks;
  for (size_t first = 0; first < rays.size(); first += Walks::kMost) {
    ThrowIfStopped();
    const size_t count = std::min(Walks::kMost, rays.size() - first);
    for (size_t i = first; i < first + count; ++i) {
      const Ray& ray = rays[i];
      hits[i] = {{}, ray.reach, 0, 0};
      walks.Add(scene.loose.nodes.data(), scene.loose.blocks.data(), kNoItem, ray, ray.origin,
                ray.direction, hits[i]);
    }
    walks.FinishAtTriangles(scene);
    if (!scene.instances.empty())
      MeetInstances(scene, rays.subspan(first, count), hits + first, walks);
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
