#pragma once
#include "core/shade/pbr/environment.h"
#include "core/shade/pbr/material_values.h"
#include "core/shade/run.h"
#include "core/shade/shader.h"

// KHR_materials_transmission and KHR_materials_volume: glass shows the frame's backdrop, bent,
// blurred and tinted.
namespace rasterd {

// How much of the page behind a transparent image shows through clear glass. The environment makes
// up the rest, or the glass would vanish on a plain page.
inline constexpr float kPageShare = 0.6F;

// Glass is photographed against a lit wall: the studio's own would make it murky.
inline float BacklightOf(const Environment& environment) {
  return environment.kind == EnvironmentKind::kStudio ? 2 : 1;
}

// Beer's law, as powers of two for each unit of length.
Vec3f Absorption(const Material& material);

struct GlassRun {
  const Lanes3& positions;
  const Lanes3& to_eye;
  const Lanes3& through;  // the share of the light from behind that passes the surface
};

// The backdrop is a finished picture, so `colors` must be tone-mapped already. Where the backdrop
// is transparent, the glass shows some of the environment and lowers its alpha for the rest.
void AddTransmitted(const ShadeInputs& inputs, const RunMaterial& values, const GlassRun& glass,
                    RunColors& colors);

// Dims `light` by the material's volume. `thickness` is in the mesh's units.
void Absorb(const ShadeInputs& inputs, const Lanes<float>& thickness, Lanes3& light);

}  // namespace rasterd
