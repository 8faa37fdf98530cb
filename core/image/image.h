#pragma once
#include <cstddef>

#include "core/base/buffer.h"

namespace rasterd {

// The longest side of a rendered image or a texture, in pixels.
inline constexpr int kMaxImageSide = 16384;

// Pixels row by row, from the top, with no gap between rows.
template <class T>
struct Image {
  int width = 0;
  int height = 0;
  Buffer<T> pixels;

  Image() = default;
  // Leaves the pixels uninitialized.
  Image(int image_width, int image_height) { Resize(image_width, image_height); }
  Image(int image_width, int image_height, T fill)
      : width(image_width), height(image_height), pixels(size_t{1} * width * height, fill) {}

  // Keeps the memory where it is enough, and none of the pixels.
  void Resize(int new_width, int new_height) {
    width = new_width;
    height = new_height;
    pixels.clear();
    pixels.resize(size_t{1} * width * height);
  }

  [[nodiscard]] bool IsEmpty() const { return pixels.empty(); }
  [[nodiscard]] T* Row(int y) { return pixels.data() + size_t{1} * y * width; }
  [[nodiscard]] const T* Row(int y) const { return pixels.data() + size_t{1} * y * width; }
  [[nodiscard]] T& At(int x, int y) { return Row(y)[x]; }
  [[nodiscard]] const T& At(int x, int y) const { return Row(y)[x]; }
  bool operator==(const Image&) const = default;
};

}  // namespace rasterd
