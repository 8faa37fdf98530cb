#pragma once
#include <array>
#include <vector>

#include "core/image/image.h"
#include "core/shade/rays.h"

namespace rasterd {

// Finds how much of its surroundings each pixel of a depth image cannot see. All pixels of a row
// look at the same offsets, so a vector of them needs only plain loads. The offsets repeat every
// kPeriod rows, and a blur over that many evens them out.
class HorizonSearch {
 public:
  static constexpr int kPeriod = 4;

  struct Tap {
    int offset;  // in the depth image
    float x, y;  // in pixel widths
  };

  // Both must outlive it.
  HorizonSearch(const Image<float>& depth_image, const Rays& image_rays, int search_radius);

  // Sets out[0] onwards, in whole vectors, for pixels `left` to `right` of a row: 0 is open and 1
  // is hidden. They must be `radius` inside the image.
  void Search(int y, int left, int right, float* out) const;

  const Image<float>& depths;
  const Rays& rays;
  int radius;
  int directions, steps;  // more for a wider search, whose gaps would show as streaks
  std::array<std::vector<Tap>, kPeriod> patterns;  // by direction, then by step
};

}  // namespace rasterd
