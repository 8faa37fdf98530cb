#pragma once
#include <array>
#include <cstdint>

#include "core/math/color.h"
#include "core/raster/tile.h"
#include "core/raster/tile_pixels.h"
#include "core/shade/layers.h"
#include "core/shade/shade_frame.h"

// Stage 6: shading a tile's fragments, and resolving them to pixels in linear light.
namespace rasterd {

// Premultiplied linear light, 16 bits to a channel, with kFullWeight for 1. Being integers, the
// sums do not depend on the order of the fragments.
struct PixelSums {
  TilePixels<int32_t> red_green, blue_alpha;
};

// Shades what the tile's samples and `layers` show. Returns whether that is anything at all.
bool ShadeTile(const ShadeFrame& frame, Tile& tile, Layers& layers, ShadeScratch& scratch,
               PixelSums& sums);

// Puts the sums over the background, as sRGB with straight alpha.
void ResolveTile(const Tile& tile, const PixelSums& sums, Color background, TilePixels<Rgba8>& out);

// The same for the premultiplied colours of a row of whole pixels.
void ResolveRun(const RunColors& colors, int count, Color background, Rgba8* out);

// What ResolveTile makes of a pixel that nothing covers.
Rgba8 ResolveEmpty(Color background);

}  // namespace rasterd
