#pragma once
#include "core/base/buffer.h"
#include "core/raster/samples.h"

namespace rasterd {

// One value for each sample in a window of the image, in the order of GpuSession::Finish.
template <class T>
struct SampleImage {
  // Leaves the values uninitialized.
  SampleImage(const Box& pixels, const SampleLayout& samples)
      : window(pixels), layout(samples), values(IndexOf(pixels.left, pixels.top, samples.count)) {}

  [[nodiscard]] size_t IndexOf(int x, int y, int sample) const {
    const size_t row = size_t{1} * sample * window.Height() + (y - window.top);
    return row * window.Width() + (x - window.left);
  }
  [[nodiscard]] T& At(int x, int y, int sample) { return values[IndexOf(x, y, sample)]; }
  [[nodiscard]] const T& At(int x, int y, int sample) const {
    return values[IndexOf(x, y, sample)];
  }

  Box window;
  const SampleLayout& layout;
  Buffer<T> values;
};

// Calls visit(x, y, sample) for each sample of these pixels.
template <class Visit>
void ForEachSample(const Box& pixels, const SampleLayout& layout, const Visit& visit) {
  for (int y = pixels.top; y <= pixels.bottom; ++y) {
    for (int x = pixels.left; x <= pixels.right; ++x) {
      for (int sample = 0; sample < layout.count; ++sample) visit(x, y, sample);
    }
  }
}

}  // namespace rasterd
