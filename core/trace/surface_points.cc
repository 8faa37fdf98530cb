#include "core/trace/surface_points.h"

#include <algorithm>
#include <bit>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/trace/surface_points.cc"
#include <hwy/foreach_target.h>

#include "core/shade/pbr/math-inl.h"
#include "core/shade/vertex_values-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

// Calls visit(values, indices, front_sign, i, kept) for each vector that has points of an item. Its
// first `kept` lanes belong to earlier items.
template <class Visit>
HWY_INLINE void ForEachVector(const ShadeFrame& frame, const Lanes<TriangleName>& names, int count,
                              MeshSpace& space, const Visit& visit) {
  for (int first = 0; first < count;) {
    const uint32_t item = names[first].item;
    int end = first;
    while (end < count && names[end].item == item) ++end;
    space.Set(frame.from_world, frame.list.items[item].transform);
    const VertexValues values(frame, item, space);
    const auto front_sign = static_cast<float>(frame.list.draws[item].front_sign);
    for (int i = first / kLanes * kLanes; i < end; i += kLanes) {
      std::array<VertexIndices, kLanes> indices;
      for (int lane = 0; lane < kLanes; ++lane) {
        indices[lane] = values.IndicesOf(names[std::clamp(i + lane, first, end - 1)].triangle);
      }
      visit(values, indices.data(), front_sign, i, std::max(first - i, 0));
    }
    first = end;
  }
}

HWY_INLINE Floats3 Blend(const CornerValues& values, const RunPoints& points, int i) {
  return values.a + (values.b - values.a) * Load(&points.second[i]) +
         (values.c - values.a) * Load(&points.third[i]);
}

HWY_INLINE CornerValues LoadCorners(const std::array<Lanes3, 3>& lanes, int i) {
  return {Load(lanes[0], i), Load(lanes[1], i), Load(lanes[2], i)};
}

HWY_INLINE Floats3 Abs(const Floats3& v) { return {hn::Abs(v.x), hn::Abs(v.y), hn::Abs(v.z)}; }

// How far the texture coordinates move along a unit of the triangle.
HWY_INLINE Floats UvDensity(const CornerValues& uvs, const CornerValues& corners) {
  const Floats3 area = Cross(corners.b - corners.a, corners.c - corners.a);
  return hn::Sqrt(hn::Abs(Cross(uvs.b - uvs.a, uvs.c - uvs.a).z) /
                  hn::Sqrt(AtLeast(Dot(area, area), 1e-36F)));
}

}  // namespace

void FindTriangles(const ShadeFrame& frame, const Lanes3& to_eye, int count, MeshSpace& space,
                   RunTriangles& out) {
  const auto find = [&](const VertexValues& values, const VertexIndices* indices, float front_sign,
                        int i, int kept) HWY_ATTR {
    const FloatMask is_kept = hn::FirstN(kF, kept);
    const auto put = [&](const Floats3& value, Lanes3& lanes)
                         HWY_ATTR { Store(Select(is_kept, Load(lanes, i), value), lanes, i); };
    const auto put_one = [&](Floats value, Lanes<float>& lanes) HWY_ATTR {
      Store(hn::IfThenElse(is_kept, Load(&lanes[i]), value), &lanes[i]);
    };
    const auto [a, b, c] = values.Fetch(Varying::kPosition, indices, Splat(1.0F));
    const Floats3 front =
        Normalize(Cross(ScaledToAboutOne(b - a), ScaledToAboutOne(c - a))) * Splat(-front_sign);
    const Floats facing =
        hn::IfThenElse(Dot(front, Load(to_eye, i)) < Splat(0.0F), Splat(-1.0F), Splat(1.0F));
    const Floats3 facet = Select(Dot(front, front) > Splat(0.5F), front * facing, Load(to_eye, i));
    const CornerValues normals =
        values.Fetch(Varying::kNormal, indices, facing * Splat(front_sign));
    put(a, out.corners[0]);
    put(b, out.corners[1]);
    put(c, out.corners[2]);
    put(Normalize(normals.a), out.normals[0]);
    put(Normalize(normals.b), out.normals[1]);
    put(Normalize(normals.c), out.normals[2]);
    put(facet, out.facets);
    put_one(facing, out.facings);
    // Rounding moves a point along each axis by a share of the coordinates there.
    put_one(Dot(Abs(facet), Abs(a) + Abs(b) + Abs(c)) * Splat(1e-6F) + Splat(2e-7F),
            out.clearances);
  };
  ForEachVector(frame, out.names, count, space, find);
}

void PlacePoints(const RunTriangles& triangles, int count, RunPoints& points) {
  for (int i = 0; i < count; i += kLanes) {
    Floats3 weights = {Splat(0.0F), Load(&points.second[i]), Load(&points.third[i])};
    weights.x = OneMinus(weights.y + weights.z);
    weights = Clamp(weights, 1e-7F, 1e6F);
    weights = weights * (Splat(1.0F) / (weights.x + weights.y + weights.z));
    Store(weights.y, &points.second[i]);
    Store(weights.z, &points.third[i]);
    const Floats3 place = Blend(LoadCorners(triangles.corners, i), points, i);
    Store(place, points.places, i);

    // Hanika, "Hacking the shadow terminator".
    const auto lift = [&](int corner, Floats weight) HWY_ATTR {
      const Floats3 normal = Load(triangles.normals[corner], i);
      return normal *
             (AtLeast(Dot(Load(triangles.corners[corner], i) - place, normal), 0) * weight);
    };
    Store(lift(0, weights.x) + lift(1, weights.y) + lift(2, weights.z), points.bulges, i);
  }
}

void SetUpPoints(const ShadeFrame& frame, Varyings varyings, const RunTriangles& triangles,
                 const RunPoints& points, const Lanes<float>& widths, int count, MeshSpace& space,
                 Planes::Tables& tables) {
  const auto set_up = [&](const VertexValues& values, const VertexIndices* indices,
                          float front_sign, int i, int kept) HWY_ATTR {
    const Floats zero = Splat(0.0F);
    for (Varyings rest = varyings; rest != 0; rest &= rest - 1) {
      const auto varying = static_cast<Varying>(std::countr_zero(rest));
      const CornerValues corners =
          varying == Varying::kNormal
              ? LoadCorners(triangles.normals, i)
              : values.Fetch(varying, indices, Load(&triangles.facings[i]) * Splat(front_sign));
      const bool is_uv = varying == Varying::kUv0 || varying == Varying::kUv1;
      const Floats step =
          is_uv ? UvDensity(corners, LoadCorners(triangles.corners, i)) * Load(&widths[i]) : zero;
      // The lanes of an earlier item go to the empty slot.
      VaryingPlanes* table = tables[static_cast<size_t>(varying)].data();
      const auto planes = [&](int lane) {
        return table + (lane < kept ? kEmptySlot : i + lane + 1);
      };
      const auto [x, y, z] = Blend(corners, points, i);
      StoreLongRows({{step, zero, zero, zero}, {zero, step, zero, zero}},
                    [&](int lane) { return &planes(lane)->dx; });
      StoreRows({x, y, z, Splat(1.0F)}, [&](int lane) { return &planes(lane)->at_origin; });
    }
  };
  ForEachVector(frame, triangles.names, count, space, set_up);
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void FindTriangles(const ShadeFrame& frame, const Lanes3& to_eye, int count, MeshSpace& space,
                   RunTriangles& out) {
  RASTERD_DISPATCH(FindTriangles)(frame, to_eye, count, space, out);
}

void PlacePoints(const RunTriangles& triangles, int count, RunPoints& points) {
  RASTERD_DISPATCH(PlacePoints)(triangles, count, points);
}

void SetUpPoints(const ShadeFrame& frame, const Surface& surface, const RunTriangles& triangles,
                 const RunPoints& points, const Lanes<float>& widths, int count, MeshSpace& space,
                 Planes& planes, Run& run) {
  RASTERD_DISPATCH(SetUpPoints)
  (frame, surface.for_shading, triangles, points, widths, count, space,
   planes.TablesFor(kRunLength + 1));
  run.count = count;
  for (int i = 0; i < kRunLength; ++i) run.slots[i] = std::min(i + 1, count);
  run.x.fill(0);
  run.y.fill(0);
}

}  // namespace rasterd
#endif
