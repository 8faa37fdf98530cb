#pragma once
#include <array>
#include <cstdint>

#include "core/base/buffer.h"
#include "core/image/image.h"
#include "core/math/color.h"

namespace rasterd {

enum class ColorSpace { kSrgb, kLinear };
// Whether alpha says how much of a texel's colour is there, or is a value like the other three.
enum class AlphaUse { kCoverage, kData };

// An image with all its mip levels. Level n is max(1, width >> n) by max(1, height >> n) texels.
// Each level is stored with one more column and one more row, copies of its first, so that the
// four texels under a bilinear sample are always two adjacent pairs.
struct Texture {
  static constexpr int kMaxLevels = 15;

  int width = 0;
  int height = 0;
  int levels = 0;
  ColorSpace color_space = ColorSpace::kSrgb;
  bool opaque = true;    // alpha is coverage, and 255 all over
  bool cut_out = false;  // nearly all texels are wholly clear or wholly opaque, and some are each
  std::array<int32_t, kMaxLevels> level_start{};  // in `texels`
  Buffer<Rgba8> texels;
};

// Mip levels are averaged in linear light, and by coverage, so that cut-outs get no fringe.
Texture MakeTexture(const Image<Rgba8>& image, ColorSpace color_space,
                    AlphaUse alpha = AlphaUse::kCoverage);
// The same from an image file, with the errors of DecodeImage.
Texture DecodeTexture(ByteView file, ColorSpace color_space, AlphaUse alpha = AlphaUse::kCoverage);
// The same from another texture's image.
Texture RemakeTexture(Texture texture, ColorSpace color_space, AlphaUse alpha);

}  // namespace rasterd
