#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/base/buffer.h"
#include "core/image/animation.h"
#include "core/image/decode.h"

// What the files of this folder share.
namespace rasterd {

// Of the JPEG and WebP files that are written.
inline constexpr int kLossyQuality = 90;

inline constexpr std::string_view kPngStart = "\x89PNG";
inline constexpr std::string_view kJpegStart = "\xFF\xD8";
inline constexpr std::string_view kWebpStart = "RIFF";
inline constexpr std::string_view kExrStart = "v/1\x01";

// Where a decoder writes.
struct PixelRows {
  ImageSize size;
  Rgba8* pixels = nullptr;
  size_t stride = 0;

  [[nodiscard]] Rgba8* Row(size_t y) const { return pixels + y * stride; }
};

[[noreturn]] void ThrowDamagedImage(std::string_view format, std::string_view cause);
// `kind` is such as "a DDS in BC6H".
[[noreturn]] void ThrowUnsupportedImage(std::string_view kind);
// Throws unless both sides are from 1 to kMaxImageSide, and there are at most `most_pixels`: all
// that a file of its length can hold.
ImageSize CheckedImageSize(int64_t width, int64_t height, size_t most_pixels);

ImageSize MeasurePng(ByteView bytes);
void DecodePng(ByteView bytes, const PixelRows& rows);

// RGBA, with 16 bits to a sample.
SharedBytes DecodePng16(ByteView bytes);

ImageSize MeasureJpeg(ByteView bytes);
void DecodeJpeg(ByteView bytes, const PixelRows& rows);

ImageSize MeasureWebp(ByteView bytes);
void DecodeWebp(ByteView bytes, const PixelRows& rows);

ImageSize MeasureTiff(ByteView bytes);
void DecodeTiff(ByteView bytes, const PixelRows& rows);

ImageSize MeasureDds(ByteView bytes);
void DecodeDds(ByteView bytes, const PixelRows& rows);

ImageSize MeasurePsd(ByteView bytes);
void DecodePsd(ByteView bytes, const PixelRows& rows);

// BMP, TGA and a GIF's first frame. It also decodes irregular PNGs.
ImageSize MeasureWithStb(ByteView bytes);
void DecodeWithStb(ByteView bytes, const PixelRows& rows);
void DecodePng16WithStb(ByteView bytes, ImageSize size, std::span<uint8_t> values);

Image<Vec3f> DecodeHdr(ByteView bytes);
Image<Vec3f> DecodeExr(ByteView bytes);

// Empty unless the file is an animation whose frames each replace the whole picture.
std::vector<StillFrame> SplitPngFrames(ByteView bytes);
std::vector<StillFrame> SplitWebpFrames(ByteView bytes);

// A whole file of the kind that TgaCanvas writes.
bool IsPlainTga(ByteView bytes);
void DecodePlainTga(ByteView bytes, const PixelRows& rows);

}  // namespace rasterd
