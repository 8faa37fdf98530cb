#pragma once
#include "core/output/frame.h"
#include "core/raster/bins.h"
#include "core/shade/shade_frame.h"

namespace rasterd {

// Sets the bits of Frame::clip and Frame::cull, whichever is not empty. The bins must have kept the
// dropped triangles.
void RecordFates(const ShadeFrame& pass, const Bins& bins, Frame& frame);

// The pixel that stands for a triangle that covers no sample. It is in a tile that lists it.
Box PixelOfSpeck(const Viewport& viewport, const Primitive& triangle);

}  // namespace rasterd
