#pragma once
#include <turbojpeg.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "core/base/buffer.h"
#include "core/image/decode.h"

// What the files of this folder share.
namespace rasterd {

// Where a decoder writes.
struct PixelRows {
  ImageSize size;
  Rgba8* pixels = nullptr;
  size_t stride = 0;

  [[nodiscard]] Rgba8* Row(size_t y) const { return pixels + y * stride; }
};

using TurboJpeg = std::unique_ptr<void, decltype(&tjDestroy)>;

[[noreturn]] void ThrowDamagedImage(std::string_view format, std::string_view cause);
// Throws unless both sides are from 1 to kMaxImageSide, and there are at most `most_pixels`: all
// that a file of its length can hold.
ImageSize CheckedImageSize(int64_t width, int64_t height, size_t most_pixels);

ImageSize MeasurePng(ByteView bytes);
void DecodePng(ByteView bytes, const PixelRows& rows);

// BMP, TGA, and any PNG.
ImageSize MeasureWithStb(ByteView bytes);
void DecodeWithStb(ByteView bytes, const PixelRows& rows);
// RGBA, with 16 bits to a sample.
SharedBytes DecodePng16(ByteView bytes, ImageSize size);

}  // namespace rasterd
