// The largest level of the first image in a DirectDraw Surface file.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/image/blocks.h"
#include "core/image/codecs.h"
#include "core/image/little_endian.h"

namespace rasterd {
namespace {

using Masks = std::array<uint64_t, 4>;  // of red, green, blue and alpha

struct Format {
  size_t bytes;  // of a block, or else of a pixel
  PixelBlock (*decode_block)(const uint8_t*) = nullptr;
  Masks masks{};
};

constexpr Format kBc1 = {8, DecodeBc1};
constexpr Format kBc2 = {16, DecodeBc2};
constexpr Format kBc3 = {16, DecodeBc3};
constexpr Format kBc4 = {8, [](const uint8_t* bytes) { return DecodeBc4(bytes, false); }};
constexpr Format kSignedBc4 = {8, [](const uint8_t* bytes) { return DecodeBc4(bytes, true); }};
constexpr Format kBc5 = {16, [](const uint8_t* bytes) { return DecodeBc5(bytes, false); }};
constexpr Format kSignedBc5 = {16, [](const uint8_t* bytes) { return DecodeBc5(bytes, true); }};
constexpr Format kRgba16 = {8, nullptr, {0xFFFF, 0xFFFF0000, 0xFFFFULL << 32, 0xFFFFULL << 48}};

struct NamedFormat {
  std::string_view code;
  Format format;
};

constexpr auto kNamedFormats = std::to_array<NamedFormat>({{"DXT1", kBc1},
                                                           {"DXT2", kBc2},
                                                           {"DXT3", kBc2},
                                                           {"DXT4", kBc3},
                                                           {"DXT5", kBc3},
                                                           {"ATI1", kBc4},
                                                           {"BC4U", kBc4},
                                                           {"BC4S", kSignedBc4},
                                                           {"ATI2", kBc5},
                                                           {"BC5U", kBc5},
                                                           {"BC5S", kSignedBc5},
                                                           {{"$\0\0\0", 4}, kRgba16}});

// A range of Direct3D's DXGI_FORMAT: the typeless, plain and sRGB kinds hold the same values.
struct NumberedFormat {
  uint32_t first;
  uint32_t last;
  Format format;
};

constexpr Format kBgra = {4, nullptr, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}};
constexpr Format kBgr = {4, nullptr, {0xFF0000, 0xFF00, 0xFF, 0}};
constexpr auto kNumberedFormats = std::to_array<NumberedFormat>({
    {11, 11, kRgba16},
    {23, 24, {4, nullptr, {0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000}}},
    {27, 29, {4, nullptr, {0xFF, 0xFF00, 0xFF0000, 0xFF000000}}},
    {48, 49, {2, nullptr, {0xFF, 0xFF00, 0, 0}}},
    {56, 56, {2, nullptr, {0xFFFF, 0xFFFF, 0xFFFF, 0}}},
    {60, 61, {1, nullptr, {0xFF, 0xFF, 0xFF, 0}}},
    {65, 65, {1, nullptr, {0, 0, 0, 0xFF}}},
    {70, 72, kBc1},
    {73, 75, kBc2},
    {76, 78, kBc3},
    {79, 80, kBc4},
    {81, 81, kSignedBc4},
    {82, 83, kBc5},
    {84, 84, kSignedBc5},
    {85, 85, {2, nullptr, {0xF800, 0x7E0, 0x1F, 0}}},
    {86, 86, {2, nullptr, {0x7C00, 0x3E0, 0x1F, 0x8000}}},
    {87, 87, kBgra},
    {88, 88, kBgr},
    {90, 91, kBgra},
    {92, 93, kBgr},
    {97, 99, {16, DecodeBc7}},
    {115, 115, {2, nullptr, {0xF00, 0xF0, 0xF, 0xF000}}},
});

constexpr size_t kHeaderBytes = 128;
constexpr size_t kDx10HeaderBytes = 148;

uint32_t FieldAt(ByteView file, size_t offset) {
  if (file.size() < offset + sizeof(uint32_t)) ThrowDamagedImage("DDS", "it is cut short");
  return LoadLittleEndian<uint32_t>(&file[offset]);
}

enum PixelFlag : uint32_t {
  kHasAlpha = 1,
  kOnlyAlpha = 2,
  kHasCode = 4,
  kRgb = 0x40,
  kGrey = 0x20000,
};

Format MaskedFormat(ByteView file, uint32_t flags) {
  const uint32_t bits = FieldAt(file, 88);
  if ((flags & (kOnlyAlpha | kRgb | kGrey)) == 0 || bits % 8 != 0 || bits == 0 || bits > 32) {
    ThrowUnsupportedImage("a DDS with a palette, YUV or signed values");
  }
  Format format = {bits / 8};
  for (size_t i = 0; i < 4; ++i) format.masks[i] = FieldAt(file, 92 + 4 * i);
  if ((flags & kGrey) != 0) {
    // Some programs give a grey's mask as if the pixel were wider.
    const uint64_t mask = format.masks[0];
    std::fill_n(format.masks.begin(), 3, mask != 0 && mask >> bits == 0 ? mask : 0xFF);
  }
  if ((flags & (kHasAlpha | kOnlyAlpha)) == 0) format.masks[3] = 0;
  return format;
}

// Empty if the pixels are described by masks.
std::string_view CodeOf(ByteView file) {
  return (FieldAt(file, 80) & kHasCode) != 0 ? AsText(file).substr(84, 4) : "";
}

Format FormatOf(ByteView file) {
  const std::string_view code = CodeOf(file);
  if (code.empty()) return MaskedFormat(file, FieldAt(file, 80));
  if (code != "DX10") {
    const auto* named = std::ranges::find(kNamedFormats, code, &NamedFormat::code);
    if (named != kNamedFormats.end()) return named->format;
    const uint32_t number = FieldAt(file, 84);
    ThrowUnsupportedImage("a DDS of the format " +
                          (number < 256 ? std::to_string(number) : Quote(code)));
  }
  const uint32_t number = FieldAt(file, kHeaderBytes);
  for (const NumberedFormat& known : kNumberedFormats) {
    if (number >= known.first && number <= known.last) return known.format;
  }
  const bool is_bc6h = number >= 94 && number <= 96;
  ThrowUnsupportedImage(is_bc6h ? "a DDS in BC6H" : fmt::format("a DDS of DXGI format {}", number));
}

// Takes one channel out of a pixel's bits.
class Channel {
 public:
  Channel(uint64_t mask, uint8_t absent) {
    values_[0] = absent;
    if (mask == 0) return;
    // Only the top eight bits count.
    shift_ = std::max(std::countr_zero(mask), static_cast<int>(std::bit_width(mask)) - 8);
    most_ = mask >> shift_;
    for (size_t i = 0; i <= most_; ++i) values_[i] = (i * 255 + most_ / 2) / most_;
  }

  uint8_t operator()(uint64_t pixel) const { return values_[pixel >> shift_ & most_]; }

 private:
  int shift_ = 0;
  size_t most_ = 0;
  std::array<uint8_t, 256> values_{};
};

class DdsReader {
 public:
  explicit DdsReader(ByteView file)
      : size_(CheckedImageSize(FieldAt(file, 16), FieldAt(file, 12), SIZE_MAX)),
        format_(FormatOf(file)),
        side_(format_.decode_block != nullptr ? 4 : 1),
        row_bytes_((size_.width + side_ - 1) / side_ * format_.bytes),
        row_count_((size_.height + side_ - 1) / side_) {
    const size_t start = CodeOf(file) == "DX10" ? kDx10HeaderBytes : kHeaderBytes;
    if (file.size() < start + row_bytes_ * row_count_) ThrowDamagedImage("DDS", "it is cut short");
    data_ = file.subspan(start);
  }

  [[nodiscard]] ImageSize Size() const { return size_; }

  void Decode(const PixelRows& rows) const {
    const Masks& masks = format_.masks;
    const std::array<Channel, 4> channels = {
        {{masks[0], 0}, {masks[1], 0}, {masks[2], 0}, {masks[3], 255}}};
    constexpr size_t kRowsInTask = 16;
    ParallelRanges(row_count_, kRowsInTask, [&](size_t begin, size_t end) {
      for (size_t row = begin; row < end; ++row) {
        const uint8_t* bytes = &data_[row * row_bytes_];
        if (format_.decode_block != nullptr) {
          DecodeBlocks(bytes, row * side_, rows);
          continue;
        }
        for (Rgba8& pixel : std::span(rows.Row(row), size_.width)) {
          const auto bits = LoadLittleEndian<uint64_t>(bytes, format_.bytes);
          pixel = {channels[0](bits), channels[1](bits), channels[2](bits), channels[3](bits)};
          bytes += format_.bytes;
        }
      }
    });
  }

 private:
  void DecodeBlocks(const uint8_t* bytes, size_t top, const PixelRows& rows) const {
    const size_t width = size_.width;
    const size_t height = std::min(side_, size_.height - top);
    for (size_t left = 0; left < width; left += side_, bytes += format_.bytes) {
      const PixelBlock block = format_.decode_block(bytes);
      for (size_t y = 0; y < height; ++y) {
        std::copy_n(&block[y * side_], std::min(side_, width - left), rows.Row(top + y) + left);
      }
    }
  }

  ImageSize size_;
  Format format_;
  size_t side_;  // of a block; 1 if there are none
  size_t row_bytes_;
  size_t row_count_;
  ByteView data_;
};

}  // namespace

ImageSize MeasureDds(ByteView bytes) { return DdsReader(bytes).Size(); }

void DecodeDds(ByteView bytes, const PixelRows& rows) { DdsReader(bytes).Decode(rows); }

}  // namespace rasterd
