#pragma once
#include "core/frame/frame.h"
#include "core/frame/tile_workers.h"
#include "core/raster/geometry.h"
#include "core/shade/shade_frame.h"

// The buffers that show what each stage did. They read the frame's own bins and run its own
// kernels, in a pass of their own, so that a frame without them pays nothing.
namespace rasterd {

// Sizes the stage images of `channels` and frees the others. Returns what the geometry stages must
// keep for them. Throws if they would take too much memory.
GeometryOptions PrepareStages(Channels channels, const Viewport& viewport, Frame& frame);

// Fills the frame's stage images. Returns whether it met a tile with a primitive.
bool RecordStages(const ShadeFrame& pass, const Bins& bins, TilePass& tiles, Frame& frame);

}  // namespace rasterd
