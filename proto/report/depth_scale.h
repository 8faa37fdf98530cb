#pragma once
#include <functional>

#include "core/image/image.h"

namespace rasterd {

// The least scale of two significant digits at which depth.png holds this depth.
double FittingDepthScale(double farthest);

// Throws an Error that names a scale that fits every view if a depth is too great for `scale`.
// Only then is `farthest` asked for the greatest depth of any view.
void CheckDepthScale(const Image<float>& depth, double scale,
                     const std::function<double()>& farthest);

}  // namespace rasterd
