#pragma once
#include <algorithm>
#include <cstdint>
#include <string>

#include "core/image/map_pixels.h"
#include "core/inspect/pictures/palette.h"
#include "core/inspect/pictures/pictures.h"

// What the pictures share.
namespace rasterd {

// As "12,345".
std::string WithCommas(uint64_t count);

template <class T>
uint64_t CountOtherThan(T empty, const Image<T>& image) {
  return image.pixels.size() - std::ranges::count(image.pixels, empty);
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
