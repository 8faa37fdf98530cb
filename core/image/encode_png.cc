#include <cstring>

#include "core/base/stopping.h"
#include "core/image/deflate.h"
#include "core/image/encode.h"
#include "core/image/map_pixels.h"
#include "core/image/png_chunks.h"

namespace rasterd {
namespace {

// Each row as its difference from the one above.
Bytes FilterRows(const uint8_t* samples, size_t row_size, size_t height) {
  Bytes filtered((row_size + 1) * height);
  for (size_t y = 0; y < height; ++y) {
    ThrowIfStopped();
    const uint8_t* row = samples + y * row_size;
    uint8_t* out = &filtered[y * (row_size + 1)];
    *out++ = static_cast<uint8_t>(PngFilter::kUp);
    if (y == 0) {
      std::memcpy(out, row, row_size);
      continue;
    }
    const uint8_t* above = row - row_size;
    for (size_t i = 0; i < row_size; ++i) out[i] = row[i] - above[i];
  }
  return filtered;
}

template <class Pixel>
Bytes Deflated(const Image<Pixel>& image) {
  return DeflateRows(FilterRows(reinterpret_cast<const uint8_t*>(image.pixels.data()),
                                sizeof(Pixel) * image.width, image.height));
}

template <class Pixel>
Bytes Encode(const Image<Pixel>& image, PngColor color, std::span<const PngText> texts,
             ByteView palette = {}) {
  constexpr uint8_t kDepth = std::is_same_v<Pixel, uint16_t> ? 16 : 8;
  Bytes png = StartPng({image.width, image.height}, kDepth, color, texts, palette);
  const Bytes stream = Deflated(image);
  png.reserve(png.size() + stream.size() + 2 * kPngChunkOverhead);
  AppendPngChunk(png, "IDAT", stream);
  AppendPngChunk(png, "IEND", {});
  return png;
}

}  // namespace

Bytes EncodePng(const Image<Rgba8>& image, std::span<const PngText> texts) {
  return Encode(image, PngColor::kRgba, texts);
}

Bytes EncodePngData(const Image<Rgba8>& image) { return Deflated(image); }

Bytes EncodeIndexedPng(const Image<uint8_t>& indices, ByteView palette) {
  return Encode(indices, PngColor::kPalette, {}, palette);
}

Bytes EncodePng(const Image<uint16_t>& image, std::span<const PngText> texts) {
  const auto big_endian = [](uint16_t value) -> uint16_t { return __builtin_bswap16(value); };
  return Encode(MapPixels(image, big_endian), PngColor::kGrey, texts);
}

}  // namespace rasterd
