// Textures are nearly all 8-bit PNGs without interlacing, and decoding one is most of a thumbnail's
// time. Those are inflated by libdeflate and unfiltered here; stb reads the rest.
#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

#include "core/image/codecs.h"

namespace rasterd {
namespace {

enum PngColor { kGrey = 0, kRgb = 2, kPalette = 3, kGreyAlpha = 4, kRgba = 6 };
enum PngFilter { kNone, kSub, kUp, kAverage, kPaeth };

constexpr size_t kSignatureSize = 8;
constexpr size_t kChunkOverhead = 12;
constexpr size_t kHeaderSize = 13;

uint32_t BigEndian32(const uint8_t* p) {
  return uint32_t{p[0]} << 24 | uint32_t{p[1]} << 16 | uint32_t{p[2]} << 8 | p[3];
}

struct Chunks {
  ByteView header;
  ByteView palette;
  ByteView transparency;
  std::vector<ByteView> data;
};

Chunks FindChunks(ByteView bytes) {
  Chunks chunks;
  for (size_t at = kSignatureSize; at + kChunkOverhead <= bytes.size();) {
    const size_t size = BigEndian32(&bytes[at]);
    const std::string_view type = AsText(bytes.subspan(at + 4, 4));
    if (type == "IEND") break;
    if (size > bytes.size() - at - kChunkOverhead) ThrowDamagedImage("PNG", "it is cut short");
    const ByteView body = bytes.subspan(at + 8, size);
    if (type == "IHDR" && chunks.header.empty()) chunks.header = body;
    if (type == "PLTE") chunks.palette = body;
    if (type == "tRNS") chunks.transparency = body;
    if (type == "IDAT") chunks.data.push_back(body);
    at += size + kChunkOverhead;
  }
  if (chunks.header.size() != kHeaderSize) ThrowDamagedImage("PNG", "it has no header");
  return chunks;
}

// Bytes in a pixel, or 0 for the kinds that are left to stb.
size_t PixelSize(const Chunks& chunks) {
  if (chunks.header[8] != 8 || chunks.header[12] != 0) return 0;
  const int color = chunks.header[9];
  if (color == kPalette) return 1;
  if (color == kRgba) return 4;
  if (color == kGreyAlpha) return 2;
  if (!chunks.transparency.empty()) return 0;
  if (color == kRgb) return 3;
  return color == kGrey ? 1 : 0;
}

// Fills `into`. False if the stream is damaged or has another length.
bool Inflate(const std::vector<ByteView>& pieces, std::span<uint8_t> into) {
  Bytes stream;
  for (const ByteView piece : pieces) {
    stream.resize(stream.size() + piece.size());
    std::ranges::copy(piece, stream.end() - std::ssize(piece));
  }
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  return libdeflate_zlib_decompress(inflater.get(), stream.data(), stream.size(), into.data(),
                                    into.size(), nullptr) == LIBDEFLATE_SUCCESS;
}

// Section 9.4 of the PNG specification, on all channels of a pixel at once.
using PixelChannels = int16_t __attribute__((vector_size(16)));
using PixelBytes = uint8_t __attribute__((vector_size(8)));

PixelChannels LoadChannels(const uint8_t* bytes) {
  PixelBytes loaded;
  std::memcpy(&loaded, bytes, sizeof loaded);
  return __builtin_convertvector(loaded, PixelChannels);
}

PixelChannels Paeth(PixelChannels left, PixelChannels above, PixelChannels corner) {
  // The nearest of the three to left + above - corner, with the distances solved for `corner`.
  const PixelChannels low = left < above ? left : above;
  const PixelChannels high = left < above ? above : left;
  const PixelChannels threshold = corner * 3 - above - left;
  return threshold > low ? (high > threshold ? corner : low) : high;
}

uint64_t LoadWord(const uint8_t* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Undoes a filter in which each pixel waits for the one on its left. Like `in` and `above`, `out`
// must have room for a word past its end.
template <size_t kPixel, class Predict>
void UnfilterChain(const uint8_t* in, const uint8_t* above, uint8_t* out, size_t size,
                   const Predict& predict) {
  // Textures have wide flat areas. There the residuals are zero and the row above is one colour,
  // so if the last pixel has that colour too, each of these filters repeats it.
  constexpr size_t kSpan = 16 * kPixel;
  constexpr std::array<uint8_t, kSpan> kZeros{};
  const auto is_flat = [&](size_t i) {
    return i > 0 && i + kSpan <= size && std::memcmp(in + i, kZeros.data(), kSpan) == 0 &&
           std::memcmp(above + i, above + i - kPixel, kSpan) == 0 &&
           std::memcmp(out + i - kPixel, above + i, kPixel) == 0;
  };
  PixelChannels left = {};
  PixelChannels corner = {};
  for (size_t first = 0; first < size; first += kSpan) {
    if (is_flat(first)) {
      std::memcpy(out + first, above + first, kSpan);
      continue;
    }
    for (size_t i = first; i < std::min(size, first + kSpan); i += kPixel) {
      const PixelChannels up = LoadChannels(above + i);
      left = (LoadChannels(in + i) + predict(left, up, corner)) & 255;
      corner = up;
      const auto bytes = __builtin_convertvector(left, PixelBytes);
      std::memcpy(out + i, &bytes, sizeof bytes);
    }
  }
}

template <size_t kPixel>
void Unfilter(int filter, const uint8_t* in, const uint8_t* above, uint8_t* out, size_t size) {
  switch (filter) {
    case kNone:
      std::memcpy(out, in, size);
      break;
    case kSub:
      UnfilterChain<kPixel>(in, above, out, size,
                            [](PixelChannels left, PixelChannels, PixelChannels) { return left; });
      break;
    case kUp:
      for (size_t i = 0; i < size; ++i) out[i] = in[i] + above[i];
      break;
    case kAverage:
      UnfilterChain<kPixel>(
          in, above, out, size,
          [](PixelChannels left, PixelChannels up, PixelChannels) { return (left + up) >> 1; });
      break;
    case kPaeth:
      UnfilterChain<kPixel>(in, above, out, size,
                            [](PixelChannels left, PixelChannels up, PixelChannels corner) {
                              return Paeth(left, up, corner);
                            });
      break;
    default:
      ThrowDamagedImage("PNG", "unknown filter");
  }
}

using Palette = std::array<Rgba8, 256>;

// Grey is read as a palette too.
Palette PaletteOf(const Chunks& chunks) {
  Palette palette{};
  for (size_t i = 0; i < palette.size(); ++i) {
    const auto grey = static_cast<uint8_t>(i);
    palette[i] = {grey, grey, grey, 255};
    if (chunks.header[9] != kPalette) continue;
    if (3 * i + 3 <= chunks.palette.size()) std::memcpy(&palette[i], &chunks.palette[3 * i], 3);
    if (i < chunks.transparency.size()) palette[i].a = chunks.transparency[i];
  }
  return palette;
}

template <size_t kPixel>
void Expand(const uint8_t* in, const Palette& palette, Rgba8* out, size_t width) {
  for (size_t x = 0; x < width; ++x, in += kPixel) {
    if constexpr (kPixel == 1) {
      out[x] = palette[*in];
    } else if constexpr (kPixel == 2) {
      out[x] = {in[0], in[0], in[0], in[1]};
    } else {
      const auto pixel = static_cast<uint32_t>(LoadWord(in)) | (kPixel == 3 ? 0xFF000000 : 0);
      std::memcpy(&out[x], &pixel, sizeof pixel);
    }
  }
}

template <size_t kPixel>
void DecodeRows(const Bytes& filtered, const Palette& palette, const PixelRows& rows) {
  const size_t size = rows.size.width * kPixel;
  Bytes above(size + sizeof(PixelBytes), 0);
  Bytes row = above;
  for (int y = 0; y < rows.size.height; ++y) {
    const uint8_t* in = &filtered[y * (size + 1)];
    Unfilter<kPixel>(in[0], in + 1, above.data(), row.data(), size);
    Expand<kPixel>(row.data(), palette, rows.Row(y), rows.size.width);
    std::swap(row, above);
  }
}

}  // namespace

ImageSize MeasurePng(ByteView bytes) {
  const ByteView header = FindChunks(bytes).header;
  constexpr size_t kMostPixelsPerByte = size_t{8} * 1032;  // one bit each, at deflate's best
  return CheckedImageSize(BigEndian32(header.data()), BigEndian32(&header[4]),
                          bytes.size() * kMostPixelsPerByte);
}

void DecodePng(ByteView bytes, const PixelRows& rows) {
  const Chunks chunks = FindChunks(bytes);
  const size_t pixel_size = PixelSize(chunks);
  if (pixel_size == 0) return DecodeWithStb(bytes, rows);
  Bytes filtered((rows.size.width * pixel_size + 1) * rows.size.height);
  if (!Inflate(chunks.data, filtered)) ThrowDamagedImage("PNG", "bad compressed data");
  constexpr std::array kDecoders = {DecodeRows<1>, DecodeRows<2>, DecodeRows<3>, DecodeRows<4>};
  kDecoders[pixel_size - 1](filtered, PaletteOf(chunks), rows);
}

}  // namespace rasterd
