#include "core/image/blocks.h"

#include <algorithm>
#include <cmath>

#include "core/image/little_endian.h"

namespace rasterd {
namespace {

using ChannelBlock = std::array<uint8_t, 16>;

Rgba8 ColorOf565(unsigned bits) {
  const auto widen = [](unsigned value, int width) {
    return static_cast<uint8_t>(value << (8 - width) | value >> (2 * width - 8));
  };
  return {widen(bits >> 11, 5), widen(bits >> 5 & 63, 6), widen(bits & 31, 5), 255};
}

// `a` counts so many times, and `b` once.
Rgba8 Mix(Rgba8 a, int times, Rgba8 b) {
  const auto mix = [=](int x, int y) {
    return static_cast<uint8_t>((times * x + y) / (times + 1));
  };
  return {mix(a.r, b.r), mix(a.g, b.g), mix(a.b, b.b), 255};
}

PixelBlock DecodeColors(const uint8_t* bytes, bool may_be_clear) {
  const auto first = LoadLittleEndian<uint16_t>(bytes);
  const auto second = LoadLittleEndian<uint16_t>(bytes + 2);
  const Rgba8 a = ColorOf565(first);
  const Rgba8 b = ColorOf565(second);
  const std::array colors = may_be_clear && first <= second
                                ? std::array{a, b, Mix(a, 1, b), Rgba8{0, 0, 0, 0}}
                                : std::array{a, b, Mix(a, 2, b), Mix(b, 2, a)};
  const auto choices = LoadLittleEndian<uint32_t>(bytes + 4);
  PixelBlock block;
  for (size_t i = 0; i < block.size(); ++i) block[i] = colors[choices >> 2 * i & 3];
  return block;
}

ChannelBlock DecodeChannel(const uint8_t* bytes, bool is_signed) {
  const int flip = is_signed ? 128 : 0;
  const int a = bytes[0] ^ flip;
  const int b = bytes[1] ^ flip;
  std::array<int, 8> values = {a, b, 0, 0, 0, 0, 0, 255};
  const int steps = a > b ? 7 : 5;
  for (int i = 1; i < steps; ++i) values[i + 1] = ((steps - i) * a + i * b) / steps;
  const uint64_t choices = LoadLittleEndian<uint64_t>(bytes) >> 16;
  ChannelBlock block;
  for (size_t i = 0; i < block.size(); ++i) block[i] = values[choices >> 3 * i & 7];
  return block;
}

}  // namespace

PixelBlock DecodeBc1(const uint8_t* bytes) { return DecodeColors(bytes, /*may_be_clear=*/true); }

PixelBlock DecodeBc2(const uint8_t* bytes) {
  PixelBlock block = DecodeColors(bytes + 8, /*may_be_clear=*/false);
  const auto alphas = LoadLittleEndian<uint64_t>(bytes);
  for (size_t i = 0; i < block.size(); ++i) block[i].a = (alphas >> 4 * i & 15) * 17;
  return block;
}

PixelBlock DecodeBc3(const uint8_t* bytes) {
  PixelBlock block = DecodeColors(bytes + 8, /*may_be_clear=*/false);
  const ChannelBlock alphas = DecodeChannel(bytes, /*is_signed=*/false);
  for (size_t i = 0; i < block.size(); ++i) block[i].a = alphas[i];
  return block;
}

PixelBlock DecodeBc4(const uint8_t* bytes, bool is_signed) {
  PixelBlock block;
  std::ranges::transform(DecodeChannel(bytes, is_signed), block.begin(), [](uint8_t grey) {
    return Rgba8{grey, grey, grey, 255};
  });
  return block;
}

PixelBlock DecodeBc5(const uint8_t* bytes, bool is_signed) {
  const ChannelBlock reds = DecodeChannel(bytes, is_signed);
  const ChannelBlock greens = DecodeChannel(bytes + 8, is_signed);
  PixelBlock block;
  for (size_t i = 0; i < block.size(); ++i) {
    const int x = 2 * reds[i] - 255;
    const int y = 2 * greens[i] - 255;
    const auto z = static_cast<int>(std::sqrt(std::max(255 * 255 - x * x - y * y, 0)));
    block[i] = {reds[i], greens[i], static_cast<uint8_t>((z + 256) / 2), 255};
  }
  return block;
}

}  // namespace rasterd
