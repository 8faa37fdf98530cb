#pragma once
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "core/raster/primitive.h"

namespace rasterd {

// The outlines of a tile's smallest triangles, as one bit for each pixel. Looking their lines up
// takes no branch, and so is several times faster than stepping along them.
class OutlineBits {
 public:
  explicit OutlineBits(const Box& tile_pixels)
      : left_(tile_pixels.left - kSide), top_(tile_pixels.top - kSide) {}

  // Returns false, and draws nothing, unless it is an uncut triangle within 8 by 8 pixels.
  bool TryToDraw(const Primitive& primitive);

  // Calls visit(x, y) for each pixel that was drawn. Some may be outside the tile and the image.
  template <class Visit>
  void ForEachPixel(const Visit& visit) const {
    for (int strip = 0; strip < kSpan / kSide; ++strip) {
      for (int y = 0; y < kSpan; y += kSide) {
        for (uint64_t bits = SquareAt(strip, y); bits != 0; bits &= bits - 1) {
          const int bit = std::countr_zero(bits);
          visit(left_ + strip * kSide + bit % kSide, top_ + y + bit / kSide);
        }
      }
    }
  }

 private:
  static constexpr int kSide = 8;
  static constexpr int kSpan = kTileBlockSide * kMaxBlockSide + 3 * kSide;

  // Eight rows of a strip, one in each byte.
  [[nodiscard]] uint64_t SquareAt(int strip, int y) const {
    uint64_t bits = 0;
    std::memcpy(&bits, &strips_[strip][y], sizeof bits);
    return bits;
  }
  void AddSquare(int strip, int y, uint64_t bits);

  int left_, top_;
  std::array<std::array<uint8_t, kSpan>, kSpan / kSide> strips_{};  // each 8 pixels wide
};

}  // namespace rasterd
