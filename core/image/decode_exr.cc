#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/parallel.h"
#include "core/image/codecs.h"
#include "core/image/exr_blocks.h"
#include "core/image/exr_cursor.h"
#include "core/image/exr_header.h"

namespace rasterd {
namespace {

// One NaN would spread through all the filtered light. An infinity is mostly a sun that
// overflowed a half.
float AsLight(float value) {
  constexpr float kLargestHalf = 65504;
  if (!(value > 0)) return 0;
  return std::isinf(value) ? kLargestHalf : value;
}

float SampleAt(const uint8_t* row, const ExrChannel& channel, size_t width, size_t x) {
  const uint8_t* sample = row + channel.bytes_before * width + channel.SampleBytes() * x;
  if (channel.type == ExrType::kHalf) return FloatOfHalf(LoadLittleEndian<uint16_t>(sample));
  if (channel.type == ExrType::kFloat) return LoadLittleEndian<float>(sample);
  return static_cast<float>(LoadLittleEndian<uint32_t>(sample));
}

void DecodeBlock(ByteView bytes, const ExrHeader& header, size_t index, Image<Vec3f>& image) {
  const auto column = static_cast<int32_t>(index % header.BlocksAcross());
  const auto row = static_cast<int32_t>(index / header.BlocksAcross());
  const int left = column * header.block.width;
  const int top = row * header.block.height;
  ExrCursor block = {bytes};
  block.Take(LoadLittleEndian<uint64_t>(&header.offsets[index * sizeof(uint64_t)]));
  const bool is_in_place =
      header.tiled ? block.Read<std::array<int32_t, 4>>() == std::array{column, row, 0, 0}
                   : block.Read<int32_t>() == header.top + top;
  if (!is_in_place) ThrowDamagedExr("a block is missing");

  const ImageSize size = {std::min(header.block.width, image.width - left),
                          std::min(header.block.height, image.height - top)};
  const Bytes rows = UnpackExrBlock(header, size, block.TakeCounted());
  for (int y = 0; y < size.height; ++y) {
    const uint8_t* in = &rows[y * header.pixel_bytes * size.width];
    for (int x = 0; x < size.width; ++x) {
      const auto light = [&](int i) { return AsLight(SampleAt(in, header.rgb[i], size.width, x)); };
      image.At(left + x, top + y) = {light(0), light(1), light(2)};
    }
  }
}

}  // namespace

Image<Vec3f> DecodeExr(ByteView bytes) {
  const ExrHeader header = ReadExrHeader(bytes);
  Image<Vec3f> image(header.size.width, header.size.height);
  ParallelFor(header.BlockCount(), [&](size_t i) { DecodeBlock(bytes, header, i, image); });
  return image;
}

}  // namespace rasterd
