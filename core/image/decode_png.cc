// Turns a PNG's samples into RGBA.
#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "core/base/error.h"
#include "core/image/codecs.h"
#include "core/image/png_rows.h"

namespace rasterd {
namespace {

using Palette = std::array<Rgba8, 256>;
using Rgba16 = std::array<uint16_t, 4>;

uint16_t SampleAt(const uint8_t* samples, size_t index) {
  return static_cast<uint16_t>(samples[2 * index] << 8 | samples[2 * index + 1]);
}

// The one colour that is transparent, with an opaque alpha.
std::optional<Rgba16> ColorKeyOf(const PngFile& file) {
  const auto at = [&](size_t index) { return SampleAt(file.transparency.data(), index); };
  if (file.color == PngColor::kGrey && file.transparency.size() == 2) {
    return Rgba16{at(0), at(0), at(0), UINT16_MAX};
  }
  if (file.color != PngColor::kRgb || file.transparency.size() != 6) return std::nullopt;
  return Rgba16{at(0), at(1), at(2), UINT16_MAX};
}

// Grey is read as a palette too.
Palette PaletteOf(const PngFile& file) {
  const size_t scale = 255 / ((1 << std::clamp(file.depth, 1, 8)) - 1);
  Palette palette{};
  for (size_t i = 0; i < palette.size(); ++i) {
    const auto grey = static_cast<uint8_t>(i * scale);
    palette[i] = {grey, grey, grey, 255};
    if (file.color != PngColor::kPalette) continue;
    if (3 * i + 3 <= file.palette.size()) std::memcpy(&palette[i], &file.palette[3 * i], 3);
    if (i < file.transparency.size()) palette[i].a = file.transparency[i];
  }
  if (const auto key = ColorKeyOf(file)) palette[(*key)[0] & 255].a = 0;
  return palette;
}

void ExpandBits(const uint8_t* in, int depth, const Palette& palette, std::span<Rgba8> out) {
  const int mask = (1 << depth) - 1;
  for (size_t x = 0, bit = 0; x < out.size(); ++x, bit += depth) {
    out[x] = palette[in[bit / 8] >> (8 - depth - bit % 8) & mask];
  }
}

template <size_t kChannels>
void ExpandBytes(const uint8_t* in, const Palette& palette, std::span<Rgba8> out) {
  for (size_t x = 0; x < out.size(); ++x, in += kChannels) {
    if constexpr (kChannels == 1) {
      out[x] = palette[*in];
    } else if constexpr (kChannels == 2) {
      out[x] = {in[0], in[0], in[0], in[1]};
    } else {
      uint32_t pixel = 0;
      std::memcpy(&pixel, in, sizeof pixel);
      if (kChannels == 3) pixel |= 0xFF000000;
      std::memcpy(&out[x], &pixel, sizeof pixel);
    }
  }
}

template <size_t kChannels>
void ExpandWords(const uint8_t* in, std::span<Rgba16> out) {
  for (size_t x = 0; x < out.size(); ++x) {
    const auto at = [&](size_t channel) { return SampleAt(in, x * kChannels + channel); };
    const uint16_t alpha = kChannels % 2 == 0 ? at(kChannels - 1) : UINT16_MAX;
    out[x] =
        kChannels < 3 ? Rgba16{at(0), at(0), at(0), alpha} : Rgba16{at(0), at(1), at(2), alpha};
  }
}

void FromPremultipliedBgra(std::span<Rgba8> pixels) {
  for (Rgba8& pixel : pixels) {
    const int alpha = std::max<int>(pixel.a, 1);
    const auto straight = [&](int value) {
      return static_cast<uint8_t>(std::min(255, (value * 255 + alpha / 2) / alpha));
    };
    pixel = {straight(pixel.b), straight(pixel.g), straight(pixel.r), pixel.a};
  }
}

class Expander {
 public:
  explicit Expander(const PngFile& file)
      : depth_(file.depth),
        channels_(file.Channels()),
        apple_(file.apple),
        palette_(PaletteOf(file)),
        key_(ColorKeyOf(file)) {}

  // For 16-bit samples only.
  void Expand(const uint8_t* in, std::span<Rgba16> out) const {
    constexpr std::array kWays = {ExpandWords<1>, ExpandWords<2>, ExpandWords<3>, ExpandWords<4>};
    kWays[channels_ - 1](in, out);
    if (key_) std::ranges::replace(out, *key_, Rgba16{(*key_)[0], (*key_)[1], (*key_)[2], 0});
  }

  void Expand(const uint8_t* in, std::span<Rgba8> out) {
    if (depth_ < 8) return ExpandBits(in, depth_, palette_, out);
    if (depth_ == 16) {
      wide_.resize(out.size());
      Expand(in, wide_);
      std::ranges::transform(wide_, out.begin(), [](Rgba16 pixel) { return BytesOf(pixel, 8); });
      return;
    }
    constexpr std::array kWays = {ExpandBytes<1>, ExpandBytes<2>, ExpandBytes<3>, ExpandBytes<4>};
    kWays[channels_ - 1](in, palette_, out);
    if (apple_) FromPremultipliedBgra(out);
    if (!key_) return;
    const Rgba8 key = BytesOf(*key_, 0);
    std::ranges::replace(out, key, Rgba8{key.r, key.g, key.b, 0});
  }

 private:
  static Rgba8 BytesOf(Rgba16 pixel, int shift) {
    const auto byte = [&](size_t channel) { return static_cast<uint8_t>(pixel[channel] >> shift); };
    return {byte(0), byte(1), byte(2), byte(3)};
  }

  int depth_;
  int channels_;
  bool apple_;
  Palette palette_;
  std::optional<Rgba16> key_;
  Buffer<Rgba16> wide_;
};

template <class Pixel>
void Decode(const PngFile& file, Pixel* pixels, size_t stride) {
  Expander expander(file);
  Buffer<Pixel> scattered;
  ForEachPngRow(file, [&](const PngRow& row) {
    Pixel* out = pixels + row.y * stride + row.x;
    if (row.step == 1) return expander.Expand(row.samples, std::span(out, row.width));
    scattered.resize(row.width);
    expander.Expand(row.samples, std::span(scattered));
    for (size_t x = 0; x < scattered.size(); ++x) out[x * row.step] = scattered[x];
  });
}

// False for a file that is left to stb, which reads some that break the rules, and needs more
// memory.
template <class Pixel>
bool TryDecode(const PngFile& file, Pixel* pixels, size_t stride) {
  // stb's versions disagree on kinds that do not exist.
  if (file.Channels() == 0) ThrowDamagedImage("PNG", "bad header");
  try {
    Decode(file, pixels, stride);
    return true;
  } catch (const Error& error) {
    if (file.IsUsual() || file.apple || error.kind != ErrorKind::kInvalid) throw;
    return false;
  }
}

}  // namespace

ImageSize MeasurePng(ByteView bytes) { return PngFile(bytes).size; }

void DecodePng(ByteView bytes, const PixelRows& rows) {
  if (!TryDecode(PngFile(bytes), rows.pixels, rows.stride)) DecodeWithStb(bytes, rows);
}

SharedBytes DecodePng16(ByteView bytes) {
  const PngFile file(bytes);
  if (file.depth != 16) ThrowDamagedImage("PNG", "bad header");
  Bytes values(sizeof(Rgba16) * file.size.width * file.size.height);
  if (!TryDecode(file, reinterpret_cast<Rgba16*>(values.data()), file.size.width)) {
    DecodePng16WithStb(bytes, file.size, values);
  }
  return SharedBytes::Own(std::move(values));
}

}  // namespace rasterd
