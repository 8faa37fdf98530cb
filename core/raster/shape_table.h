#pragma once
#include <array>
#include <cstdint>

#include "core/raster/fixed_point.h"

namespace rasterd {

// Boxes of up to 4x4 blocks, by their shape.
struct ShapeTable {
  static constexpr int32_t kShapeBits = 0x33;
  using Sixteen = std::array<int32_t, 16>;

  constexpr ShapeTable() {
    for (int i = 0; i < 16; ++i) {
      const int block = i / 4 * kTileBlockSide + i % 4;
      square[i] = block;
      packed_square[i] = (i % 4 + i / 4 * 0x10000) * kSubpixels;
      for (int shape = 0; shape <= kShapeBits; ++shape) {
        const bool in_box = i % 4 <= shape % 16 && i / 4 <= shape / 16;
        outside[shape][i] = in_box ? 0 : -1;
        if (in_box) blocks[shape][counts[shape]++] = block;
      }
    }
  }

  alignas(64) Sixteen square{};                   // 4x4 blocks, row by row
  Sixteen packed_square{};                        // their corners, if a block were one pixel
  std::array<Sixteen, kShapeBits + 1> outside{};  // negative for those of them outside the box
  std::array<Sixteen, kShapeBits + 1> blocks{};   // those inside it, side by side
  std::array<int32_t, kShapeBits + 1> counts{};
};
inline constexpr ShapeTable kShapes;

}  // namespace rasterd
