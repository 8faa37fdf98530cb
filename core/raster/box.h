#pragma once
#include <algorithm>
#include <cstdint>

namespace rasterd {

// Inclusive on all sides.
struct Box {
  int32_t left, top, right, bottom;

  [[nodiscard]] int32_t Width() const { return right - left + 1; }
  [[nodiscard]] int32_t Height() const { return bottom - top + 1; }
  [[nodiscard]] bool IsEmpty() const { return left > right || top > bottom; }
  [[nodiscard]] bool Contains(int32_t x, int32_t y) const {
    return x >= left && x <= right && y >= top && y <= bottom;
  }
  [[nodiscard]] Box Within(const Box& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
  [[nodiscard]] Box Shifted(int bits) const {
    return {left >> bits, top >> bits, right >> bits, bottom >> bits};
  }
};

}  // namespace rasterd
