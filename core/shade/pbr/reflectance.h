#pragma once
#include "core/shade/pbr/material_values.h"
#include "core/shade/pbr/thin_film.h"

// glTF's material model, apart from where the light comes from. Maps and rays both light it.
namespace rasterd {

// What a run of surface points makes of the light that falls on it.
struct RunReflectance {
  const Material* material;
  int count;
  Lanes3 to_eye;
  RunMaterial values;

  // Each lobe's share of the mean light that it gathers. The last three and `emitted` are set only
  // if the material has that feature.
  Lanes3 diffuse, specular;
  Lanes3 behind;   // diffusely, from the far side
  Lanes3 through;  // as glass
  Lanes<float> coat;
  Lanes3 emitted;

  // For AddReflected.
  RunFilm film;
  Lanes3 far_tints;
  Lanes<float> under_sheen;  // the share that passes it
};

// `out.to_eye` must be set.
void FindReflectance(const ShadeInputs& inputs, const Lanes3& base_color, RunReflectance& out);

// Adds what reaches the eye of `light`, which falls on a surface that faces it.
void AddReflected(const RunReflectance& surface, const Lanes3& to_light, const Lanes3& light,
                  Lanes3& sum);

}  // namespace rasterd
