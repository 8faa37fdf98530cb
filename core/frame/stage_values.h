#pragma once
#include <cstdint>

// What the cells of some stage buffers mean.
namespace rasterd {

// The bits of a pixel of Frame::clip and Frame::cull. Each says that a triangle of that fate covers
// the pixel's centre or, for kNoSample, lies in the pixel.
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

constexpr uint8_t WithoutOutlines(uint8_t fates) { return fates & fate_bit::kAll; }

// How many opaque triangles met each end in one block, as BlockCounts names them.
struct BlockTally {
  uint32_t accepted, tested, rejected, hidden;
  bool operator==(const BlockTally&) const = default;
};

constexpr float ToWindowDepth(float stored) { return stored + 1; }

// The mip level where no texture is read.
inline constexpr float kNoMipLevel = -1;

}  // namespace rasterd
