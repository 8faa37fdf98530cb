#pragma once

#include "core/raster/bins.h"
#include "core/raster/viewport.h"

namespace rasterd {

// Draws what the bins hold so far, and takes out the opaque primitives that are seen at no sample.
// Nothing drawn later can bring them back, so the picture stays the same, and the bins of a huge
// mesh stay about as large as the image.
void DropHiddenPrimitives(const Viewport& viewport, bool pixel_centres, Bins& bins);

}  // namespace rasterd
