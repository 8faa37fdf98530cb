#include "core/image/decode.h"

#include <fmt/core.h>

#include <array>
#include <new>
#include <string_view>
#include <utility>

#include "core/base/error.h"
#include "core/base/lfs_pointer.h"
#include "core/image/codecs.h"

namespace rasterd {
namespace {

struct Decoder {
  ImageSize (*measure)(ByteView);
  void (*decode)(ByteView, const PixelRows&);
};

struct Signature {
  std::string_view start;
  std::string_view format;
};

using std::string_view_literals::operator""sv;

constexpr std::array<Signature, 2> kUnsupported = {{{"\xABKTX", "KTX"}, {kExrStart, "OpenEXR"}}};

Decoder DecoderFor(ByteView bytes) {
  const std::string_view text = AsText(bytes);
  if (text.starts_with(kPngStart)) return {MeasurePng, DecodePng};
  if (text.starts_with(kJpegStart)) return {MeasureJpeg, DecodeJpeg};
  if (text.starts_with(kWebpStart)) return {MeasureWebp, DecodeWebp};
  if (text.starts_with("DDS ")) return {MeasureDds, DecodeDds};
  if (text.starts_with("8BPS")) return {MeasurePsd, DecodePsd};
  for (const std::string_view start : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (text.starts_with(start)) return {MeasureTiff, DecodeTiff};
  }
  RefuseLfsPointer(text, "the image");
  for (const Signature& signature : kUnsupported) {
    if (text.starts_with(signature.start)) ThrowUnsupportedImage(signature.format);
  }
  return {MeasureWithStb, IsPlainTga(bytes) ? DecodePlainTga : DecodeWithStb};
}

}  // namespace

void ThrowDamagedImage(std::string_view format, std::string_view cause) {
  throw Error(ErrorKind::kInvalid, "bad_image",
              fmt::format("The {} data is damaged ({}): save the image again.", format, cause));
}

void ThrowUnsupportedImage(std::string_view kind) {
  throw Error(ErrorKind::kInvalid, "unsupported_image",
              fmt::format("The image is {}, which is not read: save it as PNG or JPEG.", kind));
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
