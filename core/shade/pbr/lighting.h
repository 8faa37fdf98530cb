#pragma once
#include "core/shade/run.h"
#include "core/shade/shader.h"

namespace rasterd {

// Lights a run by glTF's material model, and maps the tones. `colors` comes in as the base colour
// with an alpha of 1, and leaves as Shade describes it. The frame must have its PbrFrame.
void LightPbr(const ShadeInputs& inputs, RunColors& colors);

}  // namespace rasterd
