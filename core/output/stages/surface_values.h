#pragma once
#include "core/output/frame.h"
#include "core/output/tile_pass.h"
#include "core/shade/shader.h"

// What the shader finds on its way to a colour, at each pixel's centre. All values are finite.
namespace rasterd {

bool WantsSurfaceValues(const Frame& frame);

// Fills the tile of the barycentric, uv, mip and albedo images that are not empty, after
// DrawCentres.
void RecordSurfaceValues(const ShadeFrame& pass, TileWorker& worker, Frame& frame);

struct SurfaceValues {
  Vec3f barycentric;
  Vec2f uv;
  float mip;
  Vec3f albedo;
};

// The planes that FindSurfaceValues needs.
inline constexpr VaryingChoice kSurfaceVaryings = {
    &Surface::for_base_color, Only(Varying::kBarycentric) | Only(Varying::kUv0)};

// The same values, for the first fragment of a run.
SurfaceValues FindSurfaceValues(const ShadeInputs& inputs);

}  // namespace rasterd
