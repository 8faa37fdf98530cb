#pragma once
#include "core/shade/run.h"
#include "core/shade/shader.h"

namespace rasterd {

// A material at each fragment of a run, with its maps applied.
struct RunMaterial {
  Lanes3 normal;
  Lanes3 diffuse;  // the base colour, less the share that is metal
  // The specular reflectance, head on and at a grazing angle.
  Lanes3 f0;
  Lanes<float> f90;
  // The same for the dielectric alone, in its strongest channel: this much never reaches the base.
  Lanes<float> dielectric_f0, dielectric_f90;
  Lanes<float> roughness;
  Lanes<float> occlusion;
  Lanes<float> metallic;  // not set for specular-glossiness

  // Each group is set only if the material has that feature.
  Lanes3 emissive;
  Lanes3 coat_normal;
  Lanes<float> coat, coat_roughness;
  Lanes3 sheen_color;
  Lanes<float> sheen_roughness;
  Lanes<float> transmission;
  Lanes<float> thickness;  // of glass, or of a translucent volume
  Lanes<float> film, film_thickness;
  Lanes3 film_base;  // the dielectric's f0
  Lanes<float> anisotropy;
  Lanes3 grooves;  // at right angles to the normal and to the way that highlights stretch
  Lanes<float> translucency;
  Lanes3 translucent_color;
};

void FindMaterial(const ShadeInputs& inputs, const Lanes3& base_color, RunMaterial& out);

}  // namespace rasterd
