#pragma once
#include <algorithm>
#include <array>
#include <cstring>

#include "core/base/stream.h"
#include "core/image/image.h"
#include "core/raster/tile.h"

namespace rasterd {

// One value for each pixel of a tile, numbered as SampleLayout does it.
template <class T>
struct alignas(64) TilePixels : std::array<T, kTileSamples> {};

// With kBypass, FinishStreams must follow.
enum class Caching { kKeep, kBypass };

namespace detail {

template <int kBlockSide, class T>
void CopyBlockRows(const Box& pixels, const T* values, Caching caching, Image<T>& image) {
  constexpr size_t kBlockPixels = size_t{kBlockSide} * kBlockSide;
  const size_t width = pixels.Width();
  const size_t height = pixels.Height();
  constexpr size_t kPitch = size_t{kTileBlockSide} * kBlockSide;
  alignas(64) std::array<T, kPitch * kPitch> rows;
  const auto row_in_image = [&](size_t y) {
    return &image.At(pixels.left, pixels.top + static_cast<int>(y));
  };
  for (size_t y = 0; y < height; ++y) {
    const T* from =
        values + y / kBlockSide * kTileBlockSide * kBlockPixels + y % kBlockSide * kBlockSide;
    T* to = caching == Caching::kBypass ? &rows[y * kPitch] : row_in_image(y);
    size_t x = 0;
#pragma GCC unroll 8
    for (; x + kBlockSide <= width; x += kBlockSide, from += kBlockPixels) {
      std::memcpy(to + x, from, kBlockSide * sizeof(T));
    }
    std::copy_n(from, width - x, to + x);
  }
  if (caching != Caching::kBypass) return;
  for (size_t y = 0; y < height; ++y)
    StreamCopy(row_in_image(y), &rows[y * kPitch], width * sizeof(T));
}

}  // namespace detail

// Writes a tile's values to their place in the image.
template <class T>
void CopyToImage(const Tile& tile, const T* values, Image<T>& image,
                 Caching caching = Caching::kKeep) {
  if (tile.layout->count == 1) {
    detail::CopyBlockRows<4>(tile.pixels, values, caching, image);
  } else {
    detail::CopyBlockRows<2>(tile.pixels, values, caching, image);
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
  const size_t width = pixels.Width();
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
