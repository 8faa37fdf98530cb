#pragma once
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "core/raster/primitive.h"

namespace rasterd {

// Bresenham's line between the pixels that hold two vertices, both included, in closed form so
// that any stretch of it can be drawn alone. It is the same in both directions.
class Line {
 public:
  struct Pixel {
    int32_t x, y;
    float depth;
  };

  Line(ScreenVertex from, ScreenVertex to) {
    const Box ends = Box{from.X(), from.y, to.X(), to.y}.Shifted(kSubpixelBits);
    steep_ = std::abs(ends.bottom - ends.top) > std::abs(ends.right - ends.left);
    Box along = Turned(ends);
    if (along.right < along.left) {
      along = {along.right, along.bottom, along.left, along.top};
      std::swap(from, to);
    }
    start_ = along.left;
    start_across_ = along.top;
    length_ = along.right - along.left;
    rise_ = along.bottom - along.top;
    depth_ = from.depth;
    depth_step_ = (to.depth - from.depth) / static_cast<float>(std::max(length_, 1));
  }

  // Whether it steps through rows and not columns.
  [[nodiscard]] bool IsSteep() const { return steep_; }

  // Calls visit(Pixel) for each of its pixels in `box`.
  template <class Visit>
  void ForEachPixel(const Box& box, const Visit& visit) const {
    const Box along = Turned(box);
    const int32_t last = std::min(along.right, start_ + length_);
    for (int32_t at = std::max(along.left, start_); at <= last; ++at) {
      const int32_t across = Across(at);
      if (across < along.top || across > along.bottom) continue;
      const float depth = depth_ + depth_step_ * static_cast<float>(at - start_);
      visit(steep_ ? Pixel{across, at, depth} : Pixel{at, across, depth});
    }
  }

  // Calls visit(Box) with the box, within `box`, of each stretch between multiples of 1 << bits.
  template <class Visit>
  void ForEachStretch(const Box& box, int bits, const Visit& visit) const {
    const Box along = Turned(box);
    const int32_t last = std::min(along.right, start_ + length_);
    for (int32_t at = std::max(along.left, start_); at <= last;) {
      const int32_t end = std::min(last, at | ((1 << bits) - 1));
      const auto [low, high] = std::minmax({Across(at), Across(end)});
      const Box stretch = Box{at, low, end, high}.Within(along);
      if (!stretch.IsEmpty()) visit(Turned(stretch));
      at = end + 1;
    }
  }

 private:
  [[nodiscard]] Box Turned(const Box& box) const {
    return steep_ ? Box{box.top, box.left, box.bottom, box.right} : box;
  }
  [[nodiscard]] int32_t Across(int32_t at) const {
    const uint32_t length = std::max(length_, 1);
    const auto climbed = static_cast<uint32_t>((at - start_) * std::abs(rise_));
    const auto steps = static_cast<int32_t>((2 * climbed + length) / (2 * length));
    return start_across_ + (rise_ < 0 ? -steps : steps);
  }

  bool steep_;
  int32_t start_, start_across_, length_, rise_;
  float depth_, depth_step_;
};

}  // namespace rasterd
