#include "core/raster/samples.h"

#include <algorithm>
#include <initializer_list>

namespace rasterd {
namespace {

constexpr int32_t Packed(int32_t x, int32_t y) { return (x & 0xFFFF) + y * 0x10000; }

constexpr SampleLayout MakeLayout(std::initializer_list<SamplePoint> points) {
  SampleLayout layout{};
  layout.count = static_cast<int>(points.size());
  layout.block_bits = layout.count == 1 ? 2 : 1;
  std::copy(points.begin(), points.end(), layout.points.begin());
  layout.least = kSixteenths;
  for (const SamplePoint& point : points) {
    layout.least = std::min({layout.least, point.x, point.y});
    layout.most = std::max({layout.most, point.x, point.y});
  }
  const int side = 1 << layout.block_bits;
  for (int i = 0; i < kBlockSamples; ++i) {
    const int pixel = i % (side * side);
    const SamplePoint point = layout.points[i / (side * side)];
    layout.x_in_block[i] = pixel % side * kSixteenths + point.x;
    layout.y_in_block[i] = pixel / side * kSixteenths + point.y;
    for (int block = 0; block < kTileBlockSide; ++block) {
      const int32_t corner = (block * side - kTileOrigin) * kSixteenths;
      const int32_t x = corner + layout.x_in_block[i];
      const int32_t y = corner + layout.y_in_block[i];
      layout.x_pixels[block][i] = static_cast<float>(x) / kSixteenths;
      layout.y_pixels[block][i] = static_cast<float>(y) / kSixteenths;
    }
    layout.packed_samples[i] =
        Packed(layout.x_in_block[i] * kSixteenths, layout.y_in_block[i] * kSixteenths);
  }
  for (int pixel = 0; pixel < kTileBlockSide * side * side; ++pixel) {
    const int x = pixel / (side * side) * side + pixel % side;
    const int y = pixel / side % side;
    layout.centres_x[pixel] = static_cast<float>(x - kTileOrigin) + 0.5F;
    layout.centres_y[pixel] = static_cast<float>(y - kTileOrigin) + 0.5F;
  }
  for (int block = 0; block < kTileBlocks; ++block) {
    layout.packed_blocks[block] =
        Packed((block % kTileBlockSide * side - kTileOrigin) * kSubpixels,
               (block / kTileBlockSide * side - kTileOrigin) * kSubpixels);
  }
  return layout;
}

// The standard pattern of Direct3D and Vulkan.
constexpr SampleLayout kMultisampled = MakeLayout({{6, 2}, {14, 6}, {2, 10}, {10, 14}});
constexpr SampleLayout kSupersampled = MakeLayout({{4, 4}, {12, 4}, {4, 12}, {12, 12}});
constexpr SampleLayout kCentred = MakeLayout({{8, 8}});

}  // namespace

const SampleLayout& LayoutOf(Antialias antialias) {
  if (antialias == Antialias::kNone) return kCentred;
  return antialias == Antialias::kMsaa4 ? kMultisampled : kSupersampled;
}

}  // namespace rasterd
