#pragma once
#include <algorithm>
#include <cstdint>
#include <string>

#include "core/output/map_pixels.h"
#include "core/output/pictures/palette.h"
#include "core/output/pictures/pictures.h"

// What the pictures share.
namespace rasterd {

// As "12,345".
std::string WithCommas(uint64_t count);

template <class T>
uint64_t CountOtherThan(T empty, const Image<T>& image) {
  return image.pixels.size() - std::ranges::count(image.pixels, empty);
}

// Spreads Ramp over the depths that are not `empty`, with the nearest brightest. The legend shows
// each plus `offset`.
Picture PaintNearToFar(const Image<float>& depths, float empty, double offset);

}  // namespace rasterd
