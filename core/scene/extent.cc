#include "core/scene/extent.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "core/base/dispatch.h"
#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/scene/extent.cc"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Raises reach[i] to the largest finite dot product of directions[i] with a position. The
// positions must lie in a Buffer, since the last vector reads past them.
void RaiseReach(std::span<const Vec3f> positions, std::span<const Vec3f> directions, float* reach) {
  constexpr size_t kBlock = 512;
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const hn::ScalableTag<float> d;
  HWY_ALIGN float xs[kBlock];
  HWY_ALIGN float ys[kBlock];
  HWY_ALIGN float zs[kBlock];
  for (size_t begin = 0; begin < positions.size(); begin += kBlock) {
    const size_t count = std::min(kBlock, positions.size() - begin);
    size_t padded = 0;
    for (; padded < count; padded += hn::Lanes(d)) {
      hn::Vec<decltype(d)> x, y, z;
      hn::LoadInterleaved3(d, &positions[begin + padded].x, x, y, z);
      hn::Store(x, d, xs + padded);
      hn::Store(y, d, ys + padded);
      hn::Store(z, d, zs + padded);
    }
    std::fill(xs + count, xs + padded, kInfinity);
    for (size_t k = 0; k < directions.size(); ++k) {
      const Vec3f direction = directions[k];
      auto best = hn::Set(d, reach[k]);
      for (size_t i = 0; i < padded; i += hn::Lanes(d)) {
        const auto dot = hn::Load(d, xs + i) * hn::Set(d, direction.x) +
                         hn::Load(d, ys + i) * hn::Set(d, direction.y) +
                         hn::Load(d, zs + i) * hn::Set(d, direction.z);
        const auto finite = hn::Lt(dot, hn::Set(d, kInfinity));
        best = hn::Max(best, hn::IfThenElse(finite, dot, hn::Set(d, -kInfinity)));
      }
      reach[k] = hn::GetLane(hn::MaxOfLanes(d, best));
    }
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {
namespace {

// A world direction as a mesh sees it: the dot product is scale * Dot(direction, p) + offset.
struct LocalDirection {
  Vec3f direction;
  double scale;
  double offset;
};

LocalDirection Localize(const Mat4& transform, Vec3 direction) {
  const Vec3 local = TransformDirection(Transpose(transform), direction);
  // A power of two scales exactly. This one keeps the sum of three products within a float.
  int exponent = 0;
  std::frexp(std::max({std::abs(local.x), std::abs(local.y), std::abs(local.z)}), &exponent);
  const double scale = std::ldexp(1.0, exponent + 2);
  return {Narrow(local / scale), scale, Dot(direction, TransformPoint(transform, {0, 0, 0}))};
}

Bounds BoxOf(const Item& item) { return TransformBox(item.transform, item.mesh->bounds); }

// Calls fold(result, item) for each item, with a copy of `start` for each range of them.
template <class Result, class Fold>
std::vector<Result> FoldRanges(std::span<const Item> items, const Result& start, const Fold& fold) {
  constexpr size_t kGrain = 1 << 12;
  std::vector<Result> results(items.size() / kGrain + 1, start);
  ParallelRanges(items.size(), kGrain, [&](size_t begin, size_t end) {
    Result result = start;
    for (const Item& item : items.subspan(begin, end - begin)) fold(result, item);
    results[begin / kGrain] = std::move(result);
  });
  return results;
}

double BoxReach(const Bounds& box, Vec3 direction) {
  return Dot(direction,
             {direction.x > 0 ? box.high.x : box.low.x, direction.y > 0 ? box.high.y : box.low.y,
              direction.z > 0 ? box.high.z : box.low.z});
}

struct Stretch {
  const Item* item;
  std::span<const Vec3f> positions;
};

// Leaves out each item whose box lies behind another's in every direction.
std::vector<Stretch> OuterStretches(std::span<const Item> items, std::span<const Vec3> directions) {
  std::vector<double> least(directions.size(), -Bounds::kInfinity);
  const auto raise = [&](std::vector<double>& reach, const Item& item) {
    const Bounds box = BoxOf(item);
    for (size_t k = 0; k < directions.size() && !box.IsEmpty(); ++k) {
      reach[k] = std::max(reach[k], -BoxReach(box, -directions[k]));
    }
  };
  for (const std::vector<double>& part : FoldRanges(items, least, raise)) {
    for (size_t k = 0; k < least.size(); ++k) least[k] = std::max(least[k], part[k]);
  }
  const auto add_if_outer = [&](std::vector<Stretch>& stretches, const Item& item) {
    constexpr size_t kGrain = 1 << 16;
    const Bounds box = BoxOf(item);
    bool outer = false;
    for (size_t k = 0; k < directions.size() && !box.IsEmpty(); ++k) {
      outer = outer || BoxReach(box, directions[k]) >= least[k];
    }
    const std::span<const Vec3f> positions = item.mesh->positions;
    for (size_t begin = 0; outer && begin < positions.size(); begin += kGrain) {
      const size_t count = std::min(kGrain, positions.size() - begin);
      stretches.push_back({&item, positions.subspan(begin, count)});
    }
  };
  std::vector<Stretch> stretches;
  for (const auto& part : FoldRanges(items, std::vector<Stretch>(), add_if_outer)) {
    stretches.insert(stretches.end(), part.begin(), part.end());
  }
  return stretches;
}

}  // namespace

std::vector<double> Reach(std::span<const Item> items, std::span<const Vec3> directions) {
  const std::vector<Stretch> stretches = OuterStretches(items, directions);
  const size_t count = directions.size();
  std::vector<double> parts(stretches.size() * count);
  ParallelFor(stretches.size(), [&](size_t index) {
    std::vector<LocalDirection> locals;
    std::vector<Vec3f> narrow;
    for (const Vec3 direction : directions) {
      locals.push_back(Localize(stretches[index].item->transform, direction));
      narrow.push_back(locals.back().direction);
    }
    std::vector<float> reach(count, -std::numeric_limits<float>::infinity());
    RASTERD_DISPATCH(RaiseReach)(stretches[index].positions, narrow, reach.data());
    for (size_t k = 0; k < count; ++k) {
      // Adding zero settles the sign of a zero, which depends on the order of the lanes.
      parts[index * count + k] = (reach[k] + 0.0) * locals[k].scale + locals[k].offset;
    }
  });
  std::vector<double> reach(count, -Bounds::kInfinity);
  for (size_t i = 0; i < parts.size(); ++i) {
    if (std::isfinite(parts[i])) reach[i % count] = std::max(reach[i % count], parts[i]);
  }
  return reach;
}

Bounds TightBounds(std::span<const Item> items) {
  constexpr std::array<Vec3, 6> kAxes = {
      {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  const std::vector<double> reach = Reach(items, kAxes);
  return {-Vec3{reach[0], reach[1], reach[2]}, {reach[3], reach[4], reach[5]}};
}

// Rounding is monotonic, so these are the least and the greatest of the transformed corners.
Bounds TransformBox(const Mat4& transform, const Bounds& box) {
  Vec3 low = {0, 0, 0};
  Vec3 high = {0, 0, 0};
  const auto add = [&](int axis, double from, double to) {
    const Mat4& m = transform;
    const Vec3 a = Vec3{m[0][axis], m[1][axis], m[2][axis]} * from;
    const Vec3 b = Vec3{m[0][axis], m[1][axis], m[2][axis]} * to;
    low += {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
    high += {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
  };
  add(0, box.low.x, box.high.x);
  add(1, box.low.y, box.high.y);
  add(2, box.low.z, box.high.z);
  add(3, 1, 1);
  Bounds moved;
  moved.Add({low, high});
  return moved;
}

Bounds LooseBounds(std::span<const Item> items) {
  Bounds bounds;
  const auto add = [](Bounds& part, const Item& item) { part.Add(BoxOf(item)); };
  for (const Bounds& part : FoldRanges(items, Bounds(), add)) bounds.Add(part);
  return bounds;
}

}  // namespace rasterd
#endif  // HWY_ONCE
