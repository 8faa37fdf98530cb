#pragma once
#include "core/image/image.h"
#include "core/math/color.h"

namespace rasterd {

// Cuts each channel to five bits after a 4x4 ordered dither, as the first PlayStation did. Alpha
// stays, and so do black and empty pixels.
void DitherTo15Bits(Image<Rgba8>& image);

}  // namespace rasterd
