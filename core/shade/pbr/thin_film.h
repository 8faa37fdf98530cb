#pragma once
#include "core/shade/pbr/material_values.h"

namespace rasterd {

// The Fresnel term of KHR_materials_iridescence at each fragment of a run.
struct RunFilm {
  Lanes3 reflectance;
  // The same over the dielectric alone, in its strongest channel.
  Lanes<float> dielectric;
};

// At the angle between the normal and the eye, for every light and the environment alike.
void FindFilm(const Material& material, const RunMaterial& values, const Lanes3& base_color,
              const Lanes3& to_eye, int count, RunFilm& out);

}  // namespace rasterd
