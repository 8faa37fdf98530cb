#pragma once
#include "core/frame/frame.h"
#include "core/frame/tile_workers.h"
#include "core/shade/shade_frame.h"

// The buffers that hold the nearest surface at each pixel's centre. They are never blended.
namespace rasterd {

// The channels that this pass fills.
Channels DataChannels();

// Sizes the images of `channels`, and frees the other data images.
void ResizeDataBuffers(Channels channels, Frame& frame);

// Draws the worker's tile at its pixel centres, unless its samples already hold just that.
void DrawCentres(const ShadeFrame& pass, bool colour_was_drawn, TileWorker& worker);

// Fills the tile in each image that is not empty, after DrawCentres. The pass's shading space must
// be the camera's, with z towards the viewer if `depth_sign` is -1. Returns whether anything is
// seen.
bool FillDataBuffers(const ShadeFrame& pass, float depth_sign, TileWorker& worker, Frame& frame);

void ClearDataBuffers(const Box& pixels, Frame& frame);

}  // namespace rasterd
