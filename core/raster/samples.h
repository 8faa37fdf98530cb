#pragma once
#include <array>
#include <cstdint>
#include <span>

#include "core/raster/fixed_point.h"
#include "core/raster/pipeline.h"
#include "core/raster/primitive.h"

namespace rasterd {

// In sixteenths from a pixel's top left corner.
struct SamplePoint {
  int32_t x, y;
};

// Where the samples of one anti-aliasing mode lie, and how a tile stores them. Blocks are stored
// row by row, 16 to a row. A block holds its first sample of each pixel, then its second, and so
// on. Pixels are numbered in the same order: by block, then by row within the block.
struct SampleLayout {
  int count;       // samples in a pixel: 1 or 4
  int block_bits;  // a block is 1 << block_bits pixels wide
  std::array<SamplePoint, 4> points;
  int32_t least, most;  // the range of the points' coordinates

  // Of each sample in a block, in sixteenths from the block's corner.
  alignas(64) std::array<int32_t, kBlockSamples> x_in_block, y_in_block;
  // Of each sample by its block's column or row, in pixels from the tile's origin.
  using Table = std::array<std::array<float, kBlockSamples>, kTileBlockSide>;
  alignas(64) Table x_pixels, y_pixels;
  // Of each pixel in the first row of blocks, in the same units.
  std::array<float, size_t{kTileBlockSide} * kBlockSamples> centres_x, centres_y;
  // In subpixels, with x and y as the low and the high half of an int32: each sample from its
  // block's corner, and each block's corner from the tile's origin.
  alignas(64) std::array<int32_t, kBlockSamples> packed_samples;
  std::array<int32_t, kTileBlocks> packed_blocks;

  [[nodiscard]] std::span<const SamplePoint> Points() const {
    return {points.data(), static_cast<size_t>(count)};
  }
  [[nodiscard]] int BlockPixels() const { return 1 << (2 * block_bits); }

  // The samples of a block lie from `least` to this, in sixteenths from its corner.
  [[nodiscard]] int32_t MostInBlock() const {
    return (kSixteenths << block_bits) - kSixteenths + most;
  }

  // The number of the pixel at x, y from the tile's corner.
  [[nodiscard]] int PixelAt(int x, int y) const {
    const int mask = (1 << block_bits) - 1;
    const int block = (y >> block_bits) * kTileBlockSide + (x >> block_bits);
    return block * BlockPixels() + ((y & mask) << block_bits) + (x & mask);
  }
  // Where the tile stores one sample of a pixel.
  [[nodiscard]] int SampleOf(int pixel, int sample) const {
    return (pixel >> (2 * block_bits)) * kBlockSamples + sample * BlockPixels() +
           (pixel & (BlockPixels() - 1));
  }

  // The pixels that may have a sample in a box of subpixels.
  [[nodiscard]] Box PixelsIn(const Box& box) const {
    return Box{box.left + RoundUp(), box.top + RoundUp(), box.right - RoundDown(),
               box.bottom - RoundDown()}
        .Shifted(kSubpixelBits);
  }
  [[nodiscard]] int32_t RoundUp() const { return kSubpixels - 1 - most * kSixteenths; }
  [[nodiscard]] int32_t RoundDown() const { return least * kSixteenths; }
};

// With Antialias::kNone, the one sample is the pixel's centre.
const SampleLayout& LayoutOf(Antialias antialias);

}  // namespace rasterd
