#pragma once
#include <algorithm>
#include <array>
#include <cstring>

#include "core/image/image.h"
#include "core/raster/tile.h"

namespace rasterd {

// One value for each pixel of a tile, numbered as SampleLayout does it.
template <class T>
struct alignas(64) TilePixels : std::array<T, kTileSamples> {};

namespace detail {

template <int kBlockSide, class T>
void CopyBlockRows(const Box& pixels, const T* values, Image<T>& image) {
  constexpr size_t kBlockPixels = size_t{kBlockSide} * kBlockSide;
  const size_t width = pixels.right - pixels.left + 1;
  const size_t height = pixels.bottom - pixels.top + 1;
  for (size_t y = 0; y < height; ++y) {
    const T* from =
        values + y / kBlockSide * kTileBlockSide * kBlockPixels + y % kBlockSide * kBlockSide;
    T* to = &image.At(pixels.left, pixels.top + static_cast<int>(y));
    size_t x = 0;
#pragma GCC unroll 8
    for (; x + kBlockSide <= width; x += kBlockSide, from += kBlockPixels) {
      std::memcpy(to + x, from, kBlockSide * sizeof(T));
    }
    std::copy_n(from, width - x, to + x);
  }
}

}  // namespace detail

// Writes a tile's values to their place in the image.
template <class T>
void CopyToImage(const Tile& tile, const T* values, Image<T>& image) {
  if (tile.layout->count == 1) {
    detail::CopyBlockRows<4>(tile.pixels, values, image);
  } else {
    detail::CopyBlockRows<2>(tile.pixels, values, image);
  }
}

// Starts to fetch a tile's place in the image, whose rows lie too far apart for the CPU to guess.
template <class T>
void PrefetchForWriting(const Box& pixels, Image<T>& image) {
  constexpr int kStep = 64 / sizeof(T);
  for (int y = pixels.top; y <= pixels.bottom; ++y) {
    for (int x = pixels.left; x <= pixels.right; x += kStep)
      __builtin_prefetch(&image.At(x, y), 1, 2);
  }
}

template <class T>
void FillBox(const Box& pixels, T value, Image<T>& image) {
  const size_t width = pixels.right - pixels.left + 1;
  const T zero{};
  if (value == zero) {
    for (int y = pixels.top; y <= pixels.bottom; ++y) {
      std::memset(&image.At(pixels.left, y), 0, width * sizeof(T));
    }
    return;
  }
  T* first_row = &image.At(pixels.left, pixels.top);
  std::fill_n(first_row, width, value);
  for (int y = pixels.top + 1; y <= pixels.bottom; ++y) {
    std::copy_n(first_row, width, &image.At(pixels.left, y));
  }
}

}  // namespace rasterd
