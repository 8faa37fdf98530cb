#pragma once
#include "core/frame/stage_values.h"
#include "core/shade/shader.h"

// What the shader finds on its way to a colour, at each pixel's centre. All values are finite.
namespace rasterd {

struct SurfaceValues {
  Vec3f barycentric;
  Vec2f uv;
  float mip;
  Vec3f albedo;
};

// The planes that FindSurfaceValues needs.
inline constexpr VaryingChoice kSurfaceVaryings = {
    &Surface::for_base_color, Only(Varying::kBarycentric) | Only(Varying::kUv0)};

// The values of the stages, for the first fragment of a run.
SurfaceValues FindSurfaceValues(const ShadeInputs& inputs);

}  // namespace rasterd
