#pragma once
#include "core/frame/pass.h"
#include "core/frame/passes/lighting.h"

namespace rasterd {

// Draws, shades and resolves tiles into `image`. Both must outlive the steps.
TileSteps ColorSteps(const Lighting& lighting, Image<Rgba8>& image);

}  // namespace rasterd
