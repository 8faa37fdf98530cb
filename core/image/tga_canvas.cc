#include "core/image/tga_canvas.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "core/base/parallel.h"
#include "core/image/codecs.h"

namespace rasterd {
namespace {

using Header = std::array<uint8_t, 18>;
constexpr size_t kRowsInTask = 32;

// 32 bits to a pixel, and the top row first.
Header HeaderOf(ImageSize size) {
  const auto low = [](int value) { return static_cast<uint8_t>(value & 255); };
  return {0,
          0,
          2,
          0,
          0,
          0,
          0,
          0,
          0,
          0,
          0,
          0,
          low(size.width),
          low(size.width >> 8),
          low(size.height),
          low(size.height >> 8),
          32,
          0x28};
}

// `from` may be `to`.
void SwapRedAndBlue(const uint8_t* from, Rgba8* to, size_t count) {
  for (size_t i = 0; i < count; ++i, from += sizeof(Rgba8))
    to[i] = {from[2], from[1], from[0], from[3]};
}

}  // namespace

TgaCanvas::TgaCanvas(ImageSize size) : size_(size), memory_(PlaceOf(0, size.height)) {}

TgaCanvas TgaCanvas::Decode(ByteView file) {
  TgaCanvas canvas(MeasureImage(file));
  DecodeImageInto(file, &canvas.At(0, 0), canvas.Width());
  return canvas;
}

SharedBytes TgaCanvas::TakeFile() && {
  ParallelRanges(size_.height, kRowsInTask, [&](size_t top, size_t end) {
    Rgba8* first = &At(0, static_cast<int>(top));
    SwapRedAndBlue(&first->r, first, (end - top) * size_.width);
  });
  uint8_t* start =
      reinterpret_cast<uint8_t*>(memory_.data()) + kLead * sizeof(Rgba8) - sizeof(Header);
  std::ranges::copy(HeaderOf(size_), start);
  const ByteView file(start, sizeof(Header) + Pixels().size_bytes());
  return {file, std::make_shared<const Buffer<Rgba8>>(std::move(memory_))};
}

bool IsPlainTga(ByteView bytes) {
  if (bytes.size() < sizeof(Header)) return false;
  const ImageSize size = {bytes[12] | bytes[13] << 8, bytes[14] | bytes[15] << 8};
  return std::ranges::equal(bytes.first(sizeof(Header)), HeaderOf(size)) &&
         bytes.size() >= sizeof(Header) + sizeof(Rgba8) * size.width * size.height;
}

void DecodePlainTga(ByteView bytes, const PixelRows& rows) {
  const size_t width = rows.size.width;
  ParallelRanges(rows.size.height, kRowsInTask, [&](size_t top, size_t end) {
    for (size_t y = top; y < end; ++y) {
      SwapRedAndBlue(&bytes[sizeof(Header) + y * width * sizeof(Rgba8)], rows.Row(y), width);
    }
  });
}

}  // namespace rasterd
