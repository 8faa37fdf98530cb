#pragma once
#include "core/image/image.h"

namespace rasterd {

// The least scale of two significant digits at which depth.png holds this depth.
double FittingDepthScale(double farthest);

// Throws an Error that names a scale that fits `farthest` if a depth is too great for `scale`.
// No depth is beyond `farthest`, but what lies there may be hidden or out of view.
void CheckDepthScale(const Image<float>& depth, double scale, double farthest);

}  // namespace rasterd
