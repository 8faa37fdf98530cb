#include <array>
#include <cstring>

#include "core/base/stopping.h"
#include "core/image/deflate.h"
#include "core/image/encode.h"
#include "core/image/inflate.h"
#include "core/image/map_pixels.h"
#include "core/image/png_rows.h"

namespace rasterd {
namespace {

void AppendBigEndian(Bytes& png, uint32_t value) {
  for (int shift = 24; shift >= 0; shift -= 8) png.push_back(static_cast<uint8_t>(value >> shift));
}

void AppendChunk(Bytes& png, std::string_view type, ByteView body) {
  AppendBigEndian(png, body.size());
  const size_t start = png.size();
  AppendBytes(png, AsBytes(type));
  AppendBytes(png, body);
  AppendBigEndian(png, Crc32(ByteView(png).subspan(start)));
}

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
Bytes Encode(const Image<Pixel>& image, PngColor color, std::span<const PngText> texts,
             ByteView palette = {}) {
  Bytes header;
  AppendBigEndian(header, image.width);
  AppendBigEndian(header, image.height);
  constexpr uint8_t kDepth = std::is_same_v<Pixel, uint16_t> ? 16 : 8;
  AppendBytes(header, std::array<uint8_t, 5>{kDepth, static_cast<uint8_t>(color), 0, 0, 0});

  Bytes png;
  AppendBytes(png, AsBytes(kPngSignature));
  AppendChunk(png, "IHDR", header);
  if (!palette.empty()) AppendChunk(png, "PLTE", palette);
  for (const PngText& text : texts) {
    AppendChunk(png, "tEXt", AsBytes(text.keyword + '\0' + text.text));
  }
  const Bytes stream = DeflateRows(FilterRows(reinterpret_cast<const uint8_t*>(image.pixels.data()),
                                              sizeof(Pixel) * image.width, image.height));
  constexpr size_t kTwoChunks = 24;
  png.reserve(png.size() + stream.size() + kTwoChunks);
  AppendChunk(png, "IDAT", stream);
  AppendChunk(png, "IEND", {});
  return png;
}

}  // namespace

Bytes EncodePng(const Image<Rgba8>& image, std::span<const PngText> texts) {
  return Encode(image, PngColor::kRgba, texts);
}

Bytes EncodeIndexedPng(const Image<uint8_t>& indices, ByteView palette) {
  return Encode(indices, PngColor::kPalette, {}, palette);
}

Bytes EncodePng(const Image<uint16_t>& image, std::span<const PngText> texts) {
  const auto big_endian = [](uint16_t value) -> uint16_t { return __builtin_bswap16(value); };
  return Encode(MapPixels(image, big_endian), PngColor::kGrey, texts);
}

}  // namespace rasterd
