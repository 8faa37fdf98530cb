// The merged picture of a Photoshop document. Its layers are not read.
#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/image/channels.h"
#include "core/image/codecs.h"

namespace rasterd {
namespace {

// Takes big-endian fields off some bytes.
struct Fields {
  ByteView Take(uint64_t size) {
    if (size > rest.size()) ThrowDamagedImage("PSD", "it is cut short");
    const ByteView taken = rest.first(size);
    rest = rest.subspan(size);
    return taken;
  }
  uint64_t Number(size_t size) {
    uint64_t number = 0;
    for (const uint8_t byte : Take(size)) number = number << 8 | byte;
    return number;
  }
  Fields Section(size_t size_of_length) { return {Take(Number(size_of_length))}; }

  ByteView rest;
};

ChannelLayout LayoutOf(uint64_t mode, ByteView colors) {
  enum Mode : uint8_t { kGrey = 1, kIndexed = 2, kRgb = 3, kCmyk = 4, kDuotone = 8 };
  if (mode == kGrey || mode == kDuotone) return ChannelLayout::Greys();
  if (mode == kRgb) return {ChannelLayout::Model::kRgb};
  if (mode == kCmyk) return {ChannelLayout::Model::kInvertedInks};
  if (mode != kIndexed) ThrowUnsupportedImage("a PSD in Lab, bitmap or multichannel mode");
  ChannelLayout layout = {ChannelLayout::Model::kPalette};
  colors = Fields{colors}.Take(768);
  for (size_t i = 0; i < 256; ++i) {
    layout.palette[i] = {colors[i], colors[256 + i], colors[512 + i], 255};
  }
  return layout;
}

// Without "Maximize Compatibility", Photoshop writes a blank in its place.
bool HasMergedPicture(Fields resources) {
  constexpr uint64_t kVersionInfo = 1057;
  while (AsText(resources.rest).starts_with("8BIM")) {
    ThrowIfStopped();
    resources.Take(4);
    const uint64_t id = resources.Number(2);
    resources.Take(resources.Number(1) | 1);  // a name; it and the data are padded to even lengths
    const ByteView data = resources.Section(4).rest;
    if (id == kVersionInfo && data.size() > 4) return data[4] != 0;
    resources.Take(std::min(data.size() % 2, resources.rest.size()));
  }
  return true;
}

void UnpackBits(Fields packed, std::span<uint8_t> row) {
  while (!row.empty()) {
    const size_t code = packed.Number(1);
    if (code == 128) continue;
    const size_t count = code < 128 ? code + 1 : 257 - code;
    if (count > row.size()) ThrowDamagedImage("PSD", "a row is too long");
    if (code < 128) {
      std::ranges::copy(packed.Take(count), row.begin());
    } else {
      std::fill_n(row.begin(), count, packed.Number(1));
    }
    row = row.subspan(count);
  }
}

// Photoshop blends the picture over white, and ImageMagick does not.
bool IsOverWhite(const PixelRows& rows) {
  constexpr int kSlack = 8;
  const auto shows_white = [](Rgba8 p) { return std::min({p.r, p.g, p.b}) + p.a + kSlack >= 255; };
  for (int y = 0; y < rows.size.height; ++y) {
    ThrowIfStopped();
    if (!std::ranges::all_of(std::span(rows.Row(y), rows.size.width), shows_white)) return false;
  }
  return true;
}

class PsdReader {
 public:
  explicit PsdReader(ByteView bytes) : file_{bytes} {
    file_.Take(4);
    is_large_ = file_.Number(2) == 2;
    file_.Take(6);
    channels_ = static_cast<int>(file_.Number(2));
    const auto height = static_cast<int64_t>(file_.Number(4));
    const auto width = static_cast<int64_t>(file_.Number(4));
    constexpr size_t kMostPixelsPerByte = 64;
    size_ = CheckedImageSize(width, height, bytes.size() * kMostPixelsPerByte);
    const uint64_t depth = file_.Number(2);
    if (depth != 8 && depth != 16) {
      ThrowUnsupportedImage(fmt::format("a PSD with {} bits to a channel", depth));
    }
    sample_bytes_ = depth / 8;
    const uint64_t mode = file_.Number(2);
    layout_ = LayoutOf(mode, file_.Section(4).rest);
    if (channels_ < layout_.ColorChannels()) ThrowDamagedImage("PSD", "it has too few channels");
    if (!HasMergedPicture(file_.Section(4))) {
      ThrowUnsupportedImage("a PSD that was saved without \"Maximize Compatibility\"");
    }
    // A negative count of layers says that alpha is the picture's transparency.
    const size_t size_of_length = is_large_ ? 8 : 4;
    const ByteView layers = file_.Section(size_of_length).rest;
    has_transparency_ = layers.size() > size_of_length && layers[size_of_length] >= 128;
  }

  [[nodiscard]] ImageSize Size() const { return size_; }

  void Decode(const PixelRows& rows) {
    const uint64_t compression = file_.Number(2);
    if (compression > 1) ThrowUnsupportedImage("a PSD whose merged picture is zipped");
    const size_t size_of_length = is_large_ ? 4 : 2;
    Fields lengths = {file_.Take(compression * size_of_length * channels_ * size_.height)};
    Bytes unpacked(size_.width * sample_bytes_);
    for (int channel = 0; channel < std::min(channels_, layout_.ColorChannels() + 1); ++channel) {
      for (int y = 0; y < size_.height; ++y) {
        ThrowIfStopped();
        if (compression == 1) UnpackBits({file_.Take(lengths.Number(size_of_length))}, unpacked);
        const ByteView values = compression == 1 ? ByteView(unpacked) : file_.Take(unpacked.size());
        layout_.Store(channel, values.data(), sample_bytes_, std::span(rows.Row(y), size_.width));
      }
    }
    if (!has_transparency_ || !IsOverWhite(rows)) return;
    for (int y = 0; y < size_.height; ++y) {
      ThrowIfStopped();
      RemoveMatte(std::span(rows.Row(y), size_.width), 255);
    }
  }

 private:
  Fields file_;
  ImageSize size_;
  ChannelLayout layout_;
  int channels_ = 0;
  size_t sample_bytes_ = 1;
  bool is_large_ = false;  // PSB, which has wider lengths
  bool has_transparency_ = false;
};

}  // namespace

ImageSize MeasurePsd(ByteView bytes) { return PsdReader(bytes).Size(); }

void DecodePsd(ByteView bytes, const PixelRows& rows) { PsdReader(bytes).Decode(rows); }

}  // namespace rasterd
