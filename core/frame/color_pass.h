#pragma once
#include "core/frame/tile_workers.h"
#include "core/shade/shade_frame.h"

namespace rasterd {

// Draws, shades and resolves the worker's tile into `image`. Returns whether anything is seen.
bool DrawColor(const ShadeFrame& pass, Color background, TileWorker& worker, Image<Rgba8>& image);

}  // namespace rasterd
