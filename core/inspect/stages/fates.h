#pragma once
#include <cstdint>

#include "core/raster/primitive.h"
#include "core/raster/viewport.h"

namespace rasterd {

// The bits of a pixel of stage::kClip and stage::kCull. Each says that a triangle of that fate
// covers the pixel's centre or, for kNoSample, lies in the pixel.
namespace fate_bit {
inline constexpr uint8_t kWhole = 1;
inline constexpr uint8_t kCut = 2;
inline constexpr uint8_t kDropped = 4;

inline constexpr uint8_t kKept = 1;
inline constexpr uint8_t kFacedAway = 2;
inline constexpr uint8_t kNoSample = 4;

inline constexpr uint8_t kAll = 7;
// The same bits, shifted by this, outline the triangles that are large enough to be told apart.
inline constexpr int kOutlineShift = 4;
}  // namespace fate_bit

// The pixel that stands for a triangle that covers no sample. It is in a tile that lists it.
Box PixelOfSpeck(const Viewport& viewport, const Primitive& triangle);

}  // namespace rasterd
