#include "core/image/decode.h"

#include <fmt/core.h>
#include <webp/decode.h>

#include <array>
#include <new>
#include <string_view>
#include <utility>

#include "core/base/error.h"
#include "core/image/codecs.h"

namespace rasterd {
namespace {

struct JpegHeader {
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int color_space = 0;
};

class JpegReader {
 public:
  explicit JpegReader(ByteView bytes) : bytes_(bytes) {
    if (!handle_) throw std::bad_alloc();
    Check(tjDecompressHeader3(handle_.get(), bytes.data(), bytes.size(), &header_.width,
                              &header_.height, &header_.subsampling, &header_.color_space));
  }

  [[nodiscard]] ImageSize Size() const {
    // The library would fill in what is missing, for seconds. A block takes at least one bit, but
    // for the rare arithmetic coding, which the slack allows for.
    constexpr size_t kMostPixelsPerByte = 512;
    constexpr size_t kSlack = 1 << 22;
    return CheckedImageSize(header_.width, header_.height,
                            bytes_.size() * kMostPixelsPerByte + kSlack);
  }

  void Decode(const PixelRows& rows) const {
    const bool inks = header_.color_space == TJCS_CMYK || header_.color_space == TJCS_YCCK;
    Check(tjDecompress2(handle_.get(), bytes_.data(), bytes_.size(), &rows.pixels->r,
                        rows.size.width, static_cast<int>(rows.stride * sizeof(Rgba8)),
                        rows.size.height, inks ? TJPF_CMYK : TJPF_RGBA,
                        TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS));
    if (inks) InksToRgb(rows);
  }

 private:
  // Adobe's files store each ink inverted.
  static void InksToRgb(const PixelRows& rows) {
    for (int y = 0; y < rows.size.height; ++y) {
      for (Rgba8& p : std::span(rows.Row(y), rows.size.width)) {
        const auto darken = [&](int ink) { return static_cast<uint8_t>((ink * p.a + 127) / 255); };
        p = {darken(p.r), darken(p.g), darken(p.b), 255};
      }
    }
  }

  // The library reports as a warning both harmless oddities and fatal errors that follow one, after
  // which pixels are left unwritten. So the harmless ones are known by their text.
  void Check(int status) const {
    if (status == 0) return;
    const std::string_view cause = tjGetErrorStr2(handle_.get());
    for (const char* harmless : {"extraneous bytes", "unknown JFIF revision", "Invalid SOS param",
                                 "Unknown Adobe color transform"}) {
      if (cause.find(harmless) != std::string_view::npos) return;
    }
    ThrowDamagedImage("JPEG", cause);
  }

  ByteView bytes_;
  TurboJpeg handle_{tjInitDecompress(), tjDestroy};
  JpegHeader header_;
};

ImageSize MeasureJpeg(ByteView bytes) { return JpegReader(bytes).Size(); }
void DecodeJpeg(ByteView bytes, const PixelRows& rows) { JpegReader(bytes).Decode(rows); }

ImageSize MeasureWebp(ByteView bytes) {
  ImageSize size;
  if (WebPGetInfo(bytes.data(), bytes.size(), &size.width, &size.height) == 0) {
    ThrowDamagedImage("WebP", "bad header");
  }
  // One colour takes a few bytes at any size.
  return CheckedImageSize(size.width, size.height, SIZE_MAX);
}

void DecodeWebp(ByteView bytes, const PixelRows& rows) {
  const size_t pitch = rows.stride * sizeof(Rgba8);
  if (WebPDecodeRGBAInto(bytes.data(), bytes.size(), &rows.pixels->r, pitch * rows.size.height,
                         static_cast<int>(pitch)) == nullptr) {
    ThrowDamagedImage("WebP", "bad or animated picture data");
  }
}

struct Decoder {
  ImageSize (*measure)(ByteView);
  void (*decode)(ByteView, const PixelRows&);
};

struct Signature {
  std::string_view start;
  std::string_view format;
};

using std::string_view_literals::operator""sv;

constexpr std::array<Signature, 8> kUnsupported = {{{"\xABKTX", "KTX"},
                                                    {"DDS ", "DDS"},
                                                    {"GIF8", "GIF"},
                                                    {"II*\0"sv, "TIFF"},
                                                    {"MM\0*"sv, "TIFF"},
                                                    {"8BPS", "Photoshop"},
                                                    {"v/1\x01", "OpenEXR"},
                                                    {"version https:", "a Git LFS pointer"}}};

Decoder DecoderFor(ByteView bytes) {
  const std::string_view text = AsText(bytes);
  if (text.starts_with("\x89PNG")) return {MeasurePng, DecodePng};
  if (text.starts_with("\xFF\xD8")) return {MeasureJpeg, DecodeJpeg};
  if (text.starts_with("RIFF")) return {MeasureWebp, DecodeWebp};
  for (const Signature& signature : kUnsupported) {
    if (!text.starts_with(signature.start)) continue;
    throw Error(ErrorKind::kInvalid, "unsupported_image",
                fmt::format("The image is {}, which is not read: use PNG, JPEG, BMP, TGA or WebP.",
                            signature.format));
  }
  return {MeasureWithStb, DecodeWithStb};
}

}  // namespace

void ThrowDamagedImage(std::string_view format, std::string_view cause) {
  throw Error(ErrorKind::kInvalid, "bad_image",
              fmt::format("The {} data is damaged ({}): save the image again.", format, cause));
}

ImageSize CheckedImageSize(int64_t width, int64_t height, size_t most_pixels) {
  if (width < 1 || height < 1) ThrowDamagedImage("image", "it has no pixels");
  if (width > kMaxImageSide || height > kMaxImageSide) {
    throw Error(ErrorKind::kTooLarge, "image_too_large",
                fmt::format("The image is {}x{} pixels: scale it down to at most {} on each side.",
                            width, height, kMaxImageSide));
  }
  if (std::cmp_greater(width * height, most_pixels)) ThrowDamagedImage("image", "it is cut short");
  return {static_cast<int>(width), static_cast<int>(height)};
}

ImageSize MeasureImage(ByteView bytes) { return DecoderFor(bytes).measure(bytes); }

void DecodeImageInto(ByteView bytes, Rgba8* pixels, size_t stride) {
  DecoderFor(bytes).decode(bytes, {MeasureImage(bytes), pixels, stride});
}

Image<Rgba8> DecodeImage(ByteView bytes) {
  const ImageSize size = MeasureImage(bytes);
  Image<Rgba8> image(size.width, size.height);
  DecodeImageInto(bytes, image.pixels.data(), size.width);
  return image;
}

}  // namespace rasterd
