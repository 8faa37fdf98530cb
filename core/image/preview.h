#pragma once
#include <cmath>

#include "core/image/image.h"
#include "core/image/samples.h"
#include "core/math/color.h"

namespace rasterd {

// Makes pictures of data on one scale, so that they can be set side by side.
class Previewer {
 public:
  // Widens the scale to these values. Zeros are left out: in data, they are mostly background.
  void Include(const Samples& samples);

  // An 8-bit picture stays as it is. Of anything else, the first three channels are stretched.
  [[nodiscard]] Image<Rgba8> Preview(const Samples& samples) const;

 private:
  SampleValue lowest_ = HUGE_VALL;
  SampleValue highest_ = -HUGE_VALL;
};

}  // namespace rasterd
