#pragma once
#include <cstdint>
#include <vector>

#include "core/image/image.h"
#include "core/image/samples.h"

namespace rasterd {

// From the top left. It may reach past the image.
struct Region {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  void Include(const Region& other);
};

// What excuses a pixel that differs. The default excuses none.
struct Leniency {
  double tolerance = 0;  // for each channel, in the steps of the deeper image
  // These two apply when either side is a picture.
  double threshold = 0;  // perceptual, from 0 to 1, where black against white is nearly 1
  bool ignore_antialiasing = false;
  std::vector<Region> ignored;
};

struct Difference {
  uint64_t pixels = 0;      // that differ, with no excuse
  uint64_t excused = 0;     // that differ outside the ignored regions, with one
  uint64_t non_finite = 0;  // of `pixels`, those where NaN or an infinity meets another value
  double max = 0;           // the largest finite step in a channel, outside the ignored regions
  Region bounds;            // of `pixels`
};

// The sizes must agree, and the channels of two arrays. Beside a picture, an array of 1 to 4
// channels is grey, grey and alpha, RGB or RGBA.
bool AreComparable(const Samples& a, const Samples& b);

// What a comparison says of one pixel. An ignored one is the same.
enum PixelMark : uint8_t { kSamePixel, kExcusedPixel, kDifferentPixel };

// Compares stored values, on the caller's oneTBB arena; NaN equals NaN. Beside a 16-bit picture, an
// 8-bit one is multiplied by 257. `marks`, if given, gets each pixel's PixelMark.
Difference Compare(const Samples& a, const Samples& b, const Leniency& leniency,
                   Image<uint8_t>* marks = nullptr);

// A PNG that is black where pixels are the same, dark blue where excused and red where different.
Bytes EncodeMarks(const Image<uint8_t>& marks);

}  // namespace rasterd
