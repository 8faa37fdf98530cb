#pragma once
#include "core/shade/pbr/reflectance.h"
#include "core/shade/run.h"
#include "core/shade/shader.h"

// The frame must have its PbrFrame for all of these.
namespace rasterd {

// Lights a run by glTF's material model, and maps the tones. `colors` comes in as the base colour
// with an alpha of 1, and leaves as Shade describes it.
void LightPbr(const ShadeInputs& inputs, RunColors& colors);

void FindDirectionsToEye(const ShadeInputs& inputs, Lanes3& out);

enum class Lobe { kDiffuse, kBehind, kSpecular, kCoat, kThrough };

// The mean light that a lobe, other than the last, gathers from the environment and the ambient
// light if nothing is in the way. `key` is as for FindRadiance.
void GatherSurroundings(const ShadeFrame& frame, const RunReflectance& surface, Lobe lobe,
                        Lanes3& out, const Lanes<float>* key = nullptr);

}  // namespace rasterd
