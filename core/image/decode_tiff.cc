// libtiff's own conversion to RGBA multiplies colours by alpha, and cannot be stopped in a strip.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/base/error.h"
#include "core/image/channels.h"
#include "core/image/codecs.h"
#include "core/image/tiff_session.h"

namespace rasterd {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr auto kCompressions =
    std::to_array<uint16_t>({COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_PACKBITS,
                             COMPRESSION_ADOBE_DEFLATE, COMPRESSION_DEFLATE, COMPRESSION_JPEG,
                             COMPRESSION_CCITTRLE, COMPRESSION_CCITTFAX3, COMPRESSION_CCITTFAX4});

class TiffReader {
 public:
  explicit TiffReader(ByteView bytes)
      : session_(bytes),
        bits_(session_.Field<uint16_t>(TIFFTAG_BITSPERSAMPLE)),
        channels_(session_.Field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
        is_planar_(session_.Field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {
    constexpr size_t kMostPixelsPerByte = size_t{8} * 1032;  // of one bit, deflated
    constexpr size_t kSlack = 1 << 22;
    size_ = CheckedImageSize(session_.Field<uint32_t>(TIFFTAG_IMAGEWIDTH),
                             session_.Field<uint32_t>(TIFFTAG_IMAGELENGTH),
                             bytes.size() * kMostPixelsPerByte + kSlack);
    const auto compression = session_.Field<uint16_t>(TIFFTAG_COMPRESSION);
    if (std::ranges::count(kCompressions, compression) == 0) {
      const TIFFCodec* codec = TIFFFindCODEC(compression);
      ThrowUnsupportedImage(
          fmt::format("a TIFF with {} compression", codec != nullptr ? codec->name : "an unknown"));
    }
    layout_ = Layout(compression);
    CheckSamples();
  }

  [[nodiscard]] ImageSize Size() const { return size_; }

  void Decode(const PixelRows& rows) {
    for (int plane = 0; plane < (is_planar_ ? UsedChannels() : 1); ++plane) {
      TIFFIsTiled(session_.Handle()) != 0 ? ReadTiles(plane, rows) : ReadStrips(plane, rows);
    }
    Finish(rows);
  }

 private:
  [[nodiscard]] int UsedChannels() const {
    return std::min(channels_, layout_.ColorChannels() + 1);
  }

  [[nodiscard]] ChannelLayout Layout(uint16_t compression) const {
    const int levels = 1 << std::clamp(bits_, 1, 8);
    const auto photometric = session_.Field<uint16_t>(
        TIFFTAG_PHOTOMETRIC, channels_ < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    if (photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_MINISWHITE) {
      ChannelLayout greys = ChannelLayout::Greys(levels);
      if (photometric == PHOTOMETRIC_MINISWHITE) {
        std::ranges::reverse(std::span(greys.palette).first(levels));
      }
      return greys;
    }
    if (photometric == PHOTOMETRIC_PALETTE && bits_ <= 8) return Palette(levels);
    if (photometric == PHOTOMETRIC_SEPARATED) return {ChannelLayout::Model::kInks};
    if (photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && !is_planar_) {
      session_.Check(TIFFSetField(session_.Handle(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) !=
                     0);
    } else if (photometric != PHOTOMETRIC_RGB) {
      ThrowUnsupportedImage("a TIFF whose colours are not RGB, CMYK, greys or a palette of 256");
    }
    return {ChannelLayout::Model::kRgb};
  }

  [[nodiscard]] ChannelLayout Palette(int levels) const {
    const uint16_t* red = nullptr;
    const uint16_t* green = nullptr;
    const uint16_t* blue = nullptr;
    session_.Check(TIFFGetField(session_.Handle(), TIFFTAG_COLORMAP, &red, &green, &blue) != 0);
    // Some programs write eight bits where sixteen belong.
    int all_bits = 0;
    for (int i = 0; i < levels; ++i) all_bits |= red[i] | green[i] | blue[i];
    const auto byte = [&](int value) {
      return static_cast<uint8_t>(value >> (all_bits < 256 ? 0 : 8));
    };
    ChannelLayout layout = {ChannelLayout::Model::kPalette};
    for (int i = 0; i < levels; ++i) {
      layout.palette[i] = {byte(red[i]), byte(green[i]), byte(blue[i]), 255};
    }
    return layout;
  }

  void CheckSamples() const {
    constexpr int kMostChannels = 16;
    if (channels_ < layout_.ColorChannels()) ThrowDamagedImage("TIFF", "it has too few channels");
    const auto format = session_.Field<uint16_t>(TIFFTAG_SAMPLEFORMAT);
    const bool is_whole = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
    const bool is_packed = channels_ == 1 && (bits_ == 1 || bits_ == 2 || bits_ == 4);
    const bool is_read = is_whole ? bits_ == 8 || bits_ == 16 || is_packed
                                  : bits_ == 32 && format == SAMPLEFORMAT_IEEEFP;
    if (is_read && channels_ <= kMostChannels) return;
    ThrowUnsupportedImage(fmt::format("a TIFF with {} {} channels of {} bits", channels_,
                                      is_whole ? "unsigned" : "signed or floating-point", bits_));
  }

  // Of a row of so many pixels, as the library gives it.
  [[nodiscard]] size_t RowBytes(size_t width) const {
    return (width * (is_planar_ ? 1 : channels_) * bits_ + 7) / 8;
  }

  void ReadStrips(int plane, const PixelRows& rows) {
    TIFF* file = session_.Handle();
    Bytes row(RowBytes(size_.width), 0);
    session_.Check(TIFFScanlineSize64(file) == row.size());
    for (int y = 0; y < size_.height; ++y) {
      ThrowIfStopped();
      session_.Check(TIFFReadScanline(file, row.data(), y, plane) >= 0);
      Store(plane, row.data(), std::span(rows.Row(y), size_.width));
    }
  }

  void ReadTiles(int plane, const PixelRows& rows) {
    // A tile is decoded in one call, which cannot be stopped.
    constexpr uint64_t kMostTileBytes = 64 << 20;
    TIFF* file = session_.Handle();
    const int64_t width = session_.Field<uint32_t>(TIFFTAG_TILEWIDTH);
    const int64_t height = session_.Field<uint32_t>(TIFFTAG_TILELENGTH);
    const uint64_t tile_bytes = TIFFTileSize64(file);
    if (tile_bytes > kMostTileBytes) ThrowUnsupportedImage("a TIFF with tiles of over 64 MiB");
    session_.Check(tile_bytes > 0 && tile_bytes == RowBytes(width) * height);
    Bytes tile(tile_bytes, 0);
    for (int64_t top = 0; top < size_.height; top += height) {
      for (int64_t left = 0; left < size_.width; left += width) {
        ThrowIfStopped();
        session_.Check(TIFFReadTile(file, tile.data(), left, top, 0, plane) >= 0);
        for (int64_t y = 0; y < std::min(height, size_.height - top); ++y) {
          Store(plane, &tile[y * RowBytes(width)],
                std::span(rows.Row(top + y) + left, std::min(width, size_.width - left)));
        }
      }
    }
  }

  void Store(int plane, const uint8_t* samples, std::span<Rgba8> pixels) {
    const size_t interleaved = is_planar_ ? 1 : channels_;
    size_t sample_bytes = 1;
    if (bits_ == 16) {
      sample_bytes = 2;
      ++samples;  // the high byte
    } else if (bits_ != 8) {
      samples = AsBytesEach(samples, pixels.size() * interleaved);
    }
    for (int i = 0; i < (is_planar_ ? 1 : UsedChannels()); ++i) {
      layout_.Store(plane + i, samples + i * sample_bytes, interleaved * sample_bytes, pixels);
    }
  }

  // For samples that are packed into bytes, or are floats.
  const uint8_t* AsBytesEach(const uint8_t* samples, size_t count) {
    converted_.resize(count);
    for (size_t i = 0; i < count; ++i) {
      if (bits_ == 32) {
        float value = 0;
        std::memcpy(&value, samples + i * sizeof value, sizeof value);
        converted_[i] = value > 0 ? static_cast<uint8_t>(std::min(value, 1.0F) * 255.999F) : 0;
      } else {
        const size_t bit = i * bits_;
        converted_[i] = samples[bit / 8] >> (8 - bits_ - bit % 8) & ((1 << bits_) - 1);
      }
    }
    return converted_.data();
  }

  void Finish(const PixelRows& rows) const {
    uint16_t extras = 0;
    const uint16_t* meanings = nullptr;
    TIFFGetField(session_.Handle(), TIFFTAG_EXTRASAMPLES, &extras, &meanings);
    const bool is_over_black = extras > 0 && meanings[0] == EXTRASAMPLE_ASSOCALPHA;
    const auto start = session_.Field<uint16_t>(TIFFTAG_ORIENTATION);
    const bool from_right = start == ORIENTATION_TOPRIGHT || start == ORIENTATION_BOTRIGHT;
    const bool from_bottom = start == ORIENTATION_BOTLEFT || start == ORIENTATION_BOTRIGHT;
    for (int y = 0; y < size_.height; ++y) {
      ThrowIfStopped();
      const std::span row(rows.Row(y), size_.width);
      if (from_bottom && y < size_.height / 2) {
        std::swap_ranges(row.begin(), row.end(), rows.Row(size_.height - 1 - y));
      }
      if (from_right) std::ranges::reverse(row);
      if (is_over_black) RemoveMatte(row, 0);
    }
  }

  TiffSession session_;
  int bits_;
  int channels_;
  bool is_planar_;
  ImageSize size_;
  ChannelLayout layout_;
  Bytes converted_;
};

}  // namespace

ImageSize MeasureTiff(ByteView bytes) { return TiffReader(bytes).Size(); }

void DecodeTiff(ByteView bytes, const PixelRows& rows) { TiffReader(bytes).Decode(rows); }

}  // namespace rasterd
