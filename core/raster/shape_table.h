#pragma once
#include <algorithm>
#include <array>
#include <cstdint>

#include "core/raster/fixed_point.h"

namespace rasterd {

// The size of a box of blocks in one vector lane: a hexadecimal digit for the rows after the first,
// and one for the columns. So 0x00 is one block, and 0x25 is three rows of six.
struct BoxShape {
  static constexpr int kRowsShift = 4;
  static constexpr int kPartSide = 4;
  static constexpr int32_t kLargestPart = 0x33;
  // These two are not boxes.
  static constexpr int32_t kNoBlocks = 0x100;
  static constexpr int32_t kNotSmall = 0x200;

  int32_t bits;

  [[nodiscard]] constexpr bool IsBox() const { return bits < kNoBlocks; }
  [[nodiscard]] constexpr int MoreRows() const { return bits >> kRowsShift; }
  [[nodiscard]] constexpr int MoreColumns() const { return bits & ((1 << kRowsShift) - 1); }

  // A box is handled in parts of up to 4x4 blocks.
  [[nodiscard]] constexpr bool IsOnePart() const { return (bits & ~kLargestPart) == 0; }
  [[nodiscard]] constexpr BoxShape PartFrom(int column, int row) const {
    return {std::min(MoreRows() - row, kPartSide - 1) << kRowsShift |
            std::min(MoreColumns() - column, kPartSide - 1)};
  }
};
static_assert(kTileBlockSide == 1 << BoxShape::kRowsShift, "a digit spans a tile");
static_assert(BoxShape{0x25}.PartFrom(0, 0).bits == 0x23 &&
                  BoxShape{0x25}.PartFrom(4, 0).bits == 0x21,
              "three rows of six are three of four and three of two");

// The blocks of each part, by the bits of its BoxShape.
struct ShapeTable {
  static constexpr int kCount = BoxShape::kLargestPart + 1;
  using Sixteen = std::array<int32_t, 16>;

  constexpr ShapeTable() {
    for (int i = 0; i < 16; ++i) {
      const int block = i / 4 * kTileBlockSide + i % 4;
      square[i] = block;
      packed_square[i] = (i % 4 + i / 4 * 0x10000) * kSubpixels;
      for (int shape = 0; shape < kCount; ++shape) {
        const bool in_box =
            i % 4 <= BoxShape{shape}.MoreColumns() && i / 4 <= BoxShape{shape}.MoreRows();
        outside[shape][i] = in_box ? 0 : -1;
        if (in_box) blocks[shape][counts[shape]++] = block;
      }
    }
  }

  alignas(64) Sixteen square{};           // 4x4 blocks, row by row
  Sixteen packed_square{};                // their corners, if a block were one pixel
  std::array<Sixteen, kCount> outside{};  // negative for those of them outside the box
  std::array<Sixteen, kCount> blocks{};   // those inside it, side by side
  std::array<int32_t, kCount> counts{};
};
inline constexpr ShapeTable kShapes;

}  // namespace rasterd
