#pragma once
#include <cstdint>

#include "core/image/image.h"

// The units of the integer edge functions, and the proof that they fit their integers.
namespace rasterd {

// Vertices snap to 1/256 pixel. Samples lie on a coarser grid, of sixteenths.
inline constexpr int kSubpixelBits = 8;
inline constexpr int32_t kSubpixels = 1 << kSubpixelBits;
inline constexpr int kSampleGridBits = 4;
inline constexpr int32_t kSixteenths = 1 << kSampleGridBits;

// Vertices are clipped to at most this many pixels from the image's centre.
inline constexpr int64_t kGuardBand = 16384;

// A block is 16 samples: 4x4 pixels of one, or 2x2 pixels of four. A tile is up to 16x16 blocks.
inline constexpr int kBlockSamples = 16;
inline constexpr int kTileBlockSide = 16;
inline constexpr int kTileBlocks = kTileBlockSide * kTileBlockSide;
inline constexpr int kTileSamples = kTileBlocks * kBlockSamples;
inline constexpr int kMaxBlockSide = 4;

// Within a tile, positions count from this many pixels right of and below its corner.
inline constexpr int kTileOrigin = kTileBlockSide * kMaxBlockSide / 2;

// A triangle is small if its box is narrower and lower than this many subpixels.
inline constexpr int32_t kSmallExtent = 128 * kSubpixels;

// A large triangle's edge value at a tile's corner is clamped to this, in block steps.
inline constexpr int32_t kFarFromEdge = 1 << 29;

namespace bit_budget {

inline constexpr int64_t kLargestCoordinate = (kGuardBand + kMaxImageSide / 2) * kSubpixels;
inline constexpr int64_t kLargestSlope = 2 * kGuardBand * kSubpixels;
inline constexpr int64_t kSmallReach = kSmallExtent + int64_t{kTileOrigin} * kSubpixels;

static_assert(kGuardBand >= kMaxImageSide / 2, "the guard band holds the largest image");
static_assert(kLargestCoordinate < (1 << 23), "a coordinate and eight flags share an int32");
static_assert(kLargestSlope <= INT64_MAX / 2 / kLargestSlope, "any edge value fits an int64");
static_assert(kSmallExtent - 1 <= INT16_MAX, "a small triangle's slopes fit an int16");
// That value is twice the area between the origin and two vertices, all within one square.
static_assert(kSmallReach * kSmallReach <= INT32_MAX,
              "a small triangle's edge value at a tile's origin fits an int32");
static_assert((2 * kLargestSlope + 1) * kMaxBlockSide * (kSixteenths - 1) <= INT32_MAX,
              "the change of any edge value across a block fits an int32");
static_assert(2 * kLargestSlope * (kTileBlockSide + 1) < kFarFromEdge,
              "a clamped edge value keeps its sign across a tile");
static_assert(kFarFromEdge + 4 * kLargestSlope * kTileBlockSide <= INT32_MAX,
              "a large triangle's edge values in block steps fit an int32");

}  // namespace bit_budget
}  // namespace rasterd
