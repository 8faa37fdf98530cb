#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/base/buffer.h"
#include "core/image/image.h"
#include "core/math/color.h"

// Each encoder gives the same bytes on every CPU and at any thread count.
namespace rasterd {

// A tEXt chunk.
struct PngText {
  std::string keyword;
  std::string text;
};

// 8-bit RGBA.
Bytes EncodePng(const Image<Rgba8>& image, std::span<const PngText> texts = {});
// The compressed rows of that file, and nothing else.
Bytes EncodePngData(const Image<Rgba8>& image);
// 16-bit grey.
Bytes EncodePng(const Image<uint16_t>& image, std::span<const PngText> texts = {});
// `palette` holds the red, green and blue of each index.
Bytes EncodeIndexedPng(const Image<uint8_t>& indices, ByteView palette);
// Flattened onto white.
Bytes EncodeJpeg(const Image<Rgba8>& image);
Bytes EncodeWebp(const Image<Rgba8>& image);
// Throws what that would for an image of this size.
void CheckWebpHolds(int width, int height);

// A NumPy array of shape (height, width), or (height, width, channels) for more than one channel.
// `dtype` describes one channel, as NumPy does: "<f4", "<u4", "|u1".
Bytes EncodeNpy(ByteView values, std::string_view dtype, int width, int height, int channels);
// What that file has before the values.
std::string NpyHeader(std::string_view dtype, int width, int height, int channels);

}  // namespace rasterd
