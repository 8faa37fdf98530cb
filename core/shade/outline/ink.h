#pragma once
#include <cstdint>

#include "core/image/image.h"
#include "core/math/color.h"
#include "core/shade/outline/boundaries.h"

namespace rasterd {

// How much of each pixel an outline covers.
class Ink {
 public:
  // Empties it, and keeps its memory. A line reaches `radius` pixels to each side. Without
  // `antialias`, a pixel is covered wholly or not at all.
  void Start(int width, int height, float radius, bool antialias);

  // The dash is in pixels. Threads may add at once: a pixel keeps the most that any dash gives it,
  // so the order does not matter.
  void Add(const Dash& dash);

  // Lays the colour over an image of the same size, in linear light.
  void Paint(Color color, Image<Rgba8>& image) const;

 private:
  Image<uint8_t> coverage_;
  float radius_ = 0;
  bool antialias_ = true;
};

}  // namespace rasterd
