#pragma once
#include "core/raster/primitive.h"
#include "core/raster/viewport.h"

namespace rasterd {

// The pixel that stands for a triangle that covers no sample. It is in a tile that lists it.
Box PixelOfSpeck(const Viewport& viewport, const Primitive& triangle);

}  // namespace rasterd
