#pragma once
#include "core/shade/planes.h"
#include "core/shade/run.h"

// Perspective-correct interpolation of one varying over a run.
namespace rasterd {

void Interpolate(const VaryingPlanes* planes, const Run& run, Lanes3& out);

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
