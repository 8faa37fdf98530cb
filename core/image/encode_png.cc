#include <libdeflate.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>

#include "core/image/deflate.h"
#include "core/image/encode.h"

namespace rasterd {
namespace {

// In memory that stb frees.
uint8_t* Deflate(const uint8_t* bytes, int size, int* compressed_size, int /*level*/) {
  const Bytes stream = DeflateRows({bytes, static_cast<size_t>(size)});
  *compressed_size = static_cast<int>(stream.size());
  return static_cast<uint8_t*>(
      std::memcpy(AllocateBuffer(stream.size()), stream.data(), stream.size()));
}

}  // namespace
}  // namespace rasterd

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_ZLIB_COMPRESS rasterd::Deflate
#define STBIW_CRC32(bytes, size) libdeflate_crc32(0, bytes, size)
#define STBIW_MALLOC(size) rasterd::AllocateBuffer(size)
#define STBIW_FREE(memory) rasterd::FreeBuffer(memory)
#define STBIW_REALLOC(memory, size) nullptr  // only stb's own compressor would call it
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb/stb_image_write.h>

namespace rasterd {
namespace {

// stb counts bytes in ints; half as much again leaves room for data that does not compress.
static_assert((int64_t{4} * kMaxImageSide + 1) * kMaxImageSide * 3 / 2 < INT32_MAX);

constexpr size_t kSignatureSize = 8;
constexpr size_t kHeaderBodyStart = 16;
constexpr size_t kHeaderBodySize = 13;
constexpr size_t kHeaderEnd = 33;

void Append(Bytes& png, ByteView bytes) {
  png.resize(png.size() + bytes.size());
  std::ranges::copy(bytes, png.end() - std::ssize(bytes));
}

void AppendBigEndian(Bytes& png, uint32_t value) {
  for (int shift = 24; shift >= 0; shift -= 8) png.push_back(static_cast<uint8_t>(value >> shift));
}

void AppendChunk(Bytes& png, std::string_view type, ByteView body) {
  AppendBigEndian(png, body.size());
  const size_t start = png.size();
  Append(png, AsBytes(type));
  Append(png, body);
  AppendBigEndian(png, libdeflate_crc32(0, &png[start], png.size() - start));
}

// Outside the template, so that the global is written once.
void UseUpFilter() {
  constexpr int kUpFilter = 2;
  [[maybe_unused]] static const int kSetOnce = stbi_write_force_png_filter = kUpFilter;
}

// stb writes only 8-bit samples, so 16-bit grey goes in as two channels and gets another header.
// So do the indices into a palette, which go in as grey.
template <class Pixel>
Bytes Encode(const Image<Pixel>& image, std::span<const PngText> texts, ByteView palette = {}) {
  UseUpFilter();
  int size = 0;
  const std::unique_ptr<uint8_t, decltype(&FreeBuffer)> file(
      stbi_write_png_to_mem(reinterpret_cast<const uint8_t*>(image.pixels.data()), 0, image.width,
                            image.height, sizeof(Pixel), &size),
      FreeBuffer);
  if (!file) throw std::bad_alloc();
  const std::span<uint8_t> plain(file.get(), size);
  const std::span<uint8_t> header = plain.subspan(kHeaderBodyStart, kHeaderBodySize);
  if constexpr (std::is_same_v<Pixel, uint16_t>) {
    header[8] = 16;  // bits in a sample
    header[9] = 0;   // grey
  }
  if (!palette.empty()) header[9] = 3;
  Bytes png;
  Append(png, plain.first(kSignatureSize));
  AppendChunk(png, "IHDR", header);
  if (!palette.empty()) AppendChunk(png, "PLTE", palette);
  for (const PngText& text : texts) {
    AppendChunk(png, "tEXt", AsBytes(text.keyword + '\0' + text.text));
  }
  Append(png, plain.subspan(kHeaderEnd));
  return png;
}

}  // namespace

Bytes EncodePng(const Image<Rgba8>& image, std::span<const PngText> texts) {
  return Encode(image, texts);
}

Bytes EncodeIndexedPng(const Image<uint8_t>& indices, ByteView palette) {
  return Encode(indices, {}, palette);
}

Bytes EncodePng(const Image<uint16_t>& image, std::span<const PngText> texts) {
  Image<uint16_t> big_endian(image.width, image.height);
  std::ranges::transform(image.pixels, big_endian.pixels.begin(),
                         [](uint16_t value) { return __builtin_bswap16(value); });
  return Encode(big_endian, texts);
}

}  // namespace rasterd
