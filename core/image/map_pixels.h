#pragma once
#include "core/base/parallel.h"
#include "core/image/image.h"

namespace rasterd {

// The image of value_at(x, y), which is called from several threads.
template <class ValueAt>
auto MakeImage(int width, int height, const ValueAt& value_at) {
  Image<decltype(value_at(0, 0))> image(width, height);
  ParallelRanges(height, 32, [&](size_t top, size_t end) {
    for (auto y = static_cast<int>(top); y < static_cast<int>(end); ++y) {
      auto* row = image.Row(y);
      for (int x = 0; x < width; ++x) row[x] = value_at(x, y);
    }
  });
  return image;
}

template <class T, class Convert>
auto MapPixels(const Image<T>& from, const Convert& convert) {
  return MakeImage(from.width, from.height, [&](int x, int y) { return convert(from.At(x, y)); });
}

}  // namespace rasterd
