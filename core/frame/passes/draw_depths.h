#pragma once
#include "core/frame/pass.h"
#include "core/shade/rays.h"

namespace rasterd {

// Draws the depths of some items from another view, with kNoDepth where there is nothing. Returns
// that view's rays, from its eye. It overwrites the geometry's bins.
Rays DrawDepths(Drawing& drawing, const Drawables& drawables, const View& view,
                Image<float>& depths);

}  // namespace rasterd
