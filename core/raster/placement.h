#pragma once
#include <cstdint>

#include "core/raster/primitive.h"

namespace rasterd {

// A small triangle's box of tiles and its fate, packed into one vector lane.
struct Placement {
  static constexpr int kColumnsShift = 20;
  static constexpr int kRowsShift = 23;
  static constexpr int kFateShift = 26;
  // For a triangle that is large or needs clipping. It has not been judged or counted yet.
  static constexpr int32_t kUndecided = -1;

  int32_t bits;

  [[nodiscard]] int FirstTile() const { return bits & ((1 << kColumnsShift) - 1); }
  [[nodiscard]] int MoreColumns() const { return bits >> kColumnsShift & 7; }
  [[nodiscard]] int MoreRows() const { return bits >> kRowsShift & 7; }
  [[nodiscard]] Fate FateOf() const { return static_cast<Fate>(bits >> kFateShift); }
  // Kept, and in one tile or in at most 2x2.
  [[nodiscard]] bool IsOneTile() const { return bits == FirstTile(); }
  [[nodiscard]] bool IsSimple() const {
    return (bits & ~(1 << kColumnsShift | 1 << kRowsShift)) == FirstTile();
  }
};

}  // namespace rasterd
