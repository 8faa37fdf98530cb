#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "core/base/error.h"
#include "core/image/map_pixels.h"
#include "core/inspect/pictures/palette.h"
#include "core/inspect/pictures/pictures.h"

// What the pictures share.
namespace rasterd {

// As "12,345".
std::string WithCommas(uint64_t count);

// Calls visit(value) for each pixel in order, and can be stopped between rows.
template <class T, class Visit>
void ForEachValue(const Image<T>& image, const Visit& visit) {
  for (int y = 0; y < image.height; ++y) {
    ThrowIfStopped();
    for (const T& value : std::span(image.Row(y), image.width)) visit(value);
  }
}

template <class T>
uint64_t CountOtherThan(T empty, const Image<T>& image) {
  uint64_t count = 0;
  ForEachValue(image, [&](T value) { count += value != empty ? 1 : 0; });
  return count;
}

template <class T>
T Largest(const Image<T>& image) {
  T largest = image.pixels[0];
  ForEachValue(image, [&](T value) { largest = std::max(largest, value); });
  return largest;
}

uint64_t Sum(const Image<uint32_t>& counts);

// Counts are long-tailed, so they go onto the ramp, from `start` up, by their square root.
Rgba8 RampOfCount(uint32_t count, uint32_t most, float start);

LegendKey CountedKey(Rgba8 color, std::string_view name, uint64_t count);

// It needs Frame::triangle_id.
template <class T, class Paint>
Image<Rgba8> PaintWhereSeen(const Frame& frame, const Image<T>& values, const Paint& paint) {
  return MakeImage(frame.width, frame.height, [&](int x, int y) {
    return frame.triangle_id.At(x, y) == 0 ? kClear : paint(values.At(x, y));
  });
}

// Spreads Ramp over the depths that are not `empty`, with the nearest brightest. The legend shows
// each plus `offset`.
Picture PaintNearToFar(const Image<float>& depths, float empty, double offset);

}  // namespace rasterd
