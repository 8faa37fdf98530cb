#pragma once
#include <vector>

#include "core/math/bounds.h"
#include "core/scene/light.h"
#include "core/scene/view.h"

// What lights a scene that names no lights.
namespace rasterd {

// An ambient light, and a directional one from above the viewer's left shoulder. They depend on the
// view and `upright` alone, so a resolved camera gets the lights of the camera that it came from.
std::vector<Light> DefaultLights(const View& view, const Mat4& upright);

// Exporters write lights in physical units, thousands of times brighter than the environment that
// they join. This dims them all by one factor, until they no longer burn out what is in `bounds`.
void DimToFit(std::vector<Light>& lights, const Bounds& bounds);

}  // namespace rasterd
