#pragma once
#include "core/shade/pbr/environment.h"
#include "core/shade/pbr/material_values.h"

namespace rasterd {

// What an anisotropic surface mirrors, plus `ambient`.
void FindStretchedRadiance(const Environment& environment, Vec3f ambient, const RunMaterial& values,
                           const Lanes3& to_eye, int count, Lanes3& out, const Lanes<float>* key);

}  // namespace rasterd
