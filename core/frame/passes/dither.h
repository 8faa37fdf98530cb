#pragma once
#include "core/image/image.h"
#include "core/math/color.h"

namespace rasterd {

// What DitherPass does, for a picture that was drawn in parts.
void DitherTo15Bits(Image<Rgba8>& image);

}  // namespace rasterd
