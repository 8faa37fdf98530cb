#pragma once
#include "core/scene/material.h"

namespace rasterd {

enum class Colormap { kViridis, kPlasma, kMagma, kInferno, kCividis, kTurbo, kCoolwarm, kGray };

// The map's colours, from u = 0 to u = 1. Past either end, that end's colour goes on. As a texture,
// it gives each value between two vertices its own colour, and not a mix of theirs.
TextureMap MakeColormap(Colormap colormap);

}  // namespace rasterd
