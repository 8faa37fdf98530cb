#pragma once
#include <optional>

#include "core/shade/planes.h"
#include "core/shade/run.h"

// Perspective-correct interpolation of one varying over a run.
namespace rasterd {

void Interpolate(const VaryingPlanes* planes, const Run& run, Lanes3& out);

// The varying's value, if it is plainly the same all over the run.
inline std::optional<Vec3f> ConstantOver(const VaryingPlanes* planes, const Run& run) {
  if (!run.one_slot) return std::nullopt;
  const auto& [dx, dy, at_origin] = planes[run.slots[0]];
  if (dx != Vec4f{} || dy != Vec4f{} || at_origin.w != 1) return std::nullopt;
  return Vec3f{at_origin.x, at_origin.y, at_origin.z};
}

// Positions, and the unit normals of the planes that they lie in: to either side, or zero.
void InterpolateWithFacets(const VaryingPlanes* planes, const Run& run, Lanes3& positions,
                           Lanes3& facets);

// Of unit length, or zero.
void InterpolateDirection(const VaryingPlanes* planes, const Run& run, Lanes3& out);

// Texture coordinates, and how much they change from one shaded point to the next.
struct RunUvs {
  Lanes<float> u, v;
  Lanes<float> du_dx, dv_dx, du_dy, dv_dy;
};

// The derivatives are analytic, so neighbouring lanes need not share a triangle.
void InterpolateUvs(const VaryingPlanes* planes, const Run& run, RunUvs& out);

}  // namespace rasterd
