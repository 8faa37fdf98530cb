#pragma once
#include <cstdint>

#include "core/raster/tile_pixels.h"
#include "core/shade/planes.h"

// Values at each pixel of a tile that was drawn with one sample. Empty pixels get zero.
namespace rasterd {

// The z of Varying::kPosition, times `sign`.
void FindDepths(const Tile& tile, const Planes& planes, float sign, TilePixels<float>& out);

// Varying::kNormal, at unit length.
void FindNormals(const Tile& tile, const Planes& planes, TilePixels<Vec3f>& out);

// by_slot[the pixel's slot].
void LookUpSlots(const Tile& tile, const uint32_t* by_slot, TilePixels<uint32_t>& out);

bool IsAnythingSeen(const Tile& tile);

}  // namespace rasterd
