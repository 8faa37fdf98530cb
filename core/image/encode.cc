#include "core/image/encode.h"

#include <fmt/core.h>
#include <webp/encode.h>

#include <algorithm>
#include <memory>
#include <new>

#include "core/base/error.h"
#include "core/image/codecs.h"

namespace rasterd {
namespace {

constexpr int kQuality = 90;

// As a browser draws it on a white page.
Rgba8 OverWhite(Rgba8 pixel) {
  const auto blend = [&](int value) {
    return static_cast<uint8_t>(255 - ((255 - value) * pixel.a + 127) / 255);
  };
  return {blend(pixel.r), blend(pixel.g), blend(pixel.b), 255};
}

}  // namespace

Bytes EncodeJpeg(const Image<Rgba8>& image) {
  Buffer<Rgba8> flat(image.pixels.size());
  std::ranges::transform(image.pixels, flat.begin(), OverWhite);
  const TurboJpeg handle(tjInitCompress(), tjDestroy);
  uint8_t* file = nullptr;
  unsigned long size = 0;  // NOLINT(google-runtime-int): the library's type
  // Colour is kept at full resolution, as renders have sharp coloured edges.
  const bool failed =
      !handle || tjCompress2(handle.get(), &flat.front().r, image.width, 0, image.height, TJPF_RGBX,
                             &file, &size, TJSAMP_444, kQuality, TJFLAG_ACCURATEDCT) != 0;
  const std::unique_ptr<uint8_t, decltype(&tjFree)> owner(file, tjFree);
  if (failed) throw std::bad_alloc();
  return {file, file + size};
}

Bytes EncodeWebp(const Image<Rgba8>& image) {
  uint8_t* file = nullptr;
  const size_t size = WebPEncodeRGBA(&image.pixels.front().r, image.width, image.height,
                                     image.width * 4, kQuality, &file);
  const std::unique_ptr<uint8_t, decltype(&WebPFree)> owner(file, WebPFree);
  if (size == 0) {
    throw Error(ErrorKind::kTooLarge, "image_too_large",
                fmt::format("This {}x{} image is too large for WebP, whose sides end at {} pixels: "
                            "ask for a smaller size or for PNG.",
                            image.width, image.height, WEBP_MAX_DIMENSION));
  }
  return {file, file + size};
}

Bytes EncodeNpy(ByteView values, std::string_view dtype, int width, int height, int channels) {
  constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
  constexpr size_t kAlignment = 64;
  std::string description =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}{}), }}", dtype, height,
                  width, channels > 1 ? fmt::format(", {}", channels) : "");
  const size_t prefix = kMagic.size() + sizeof(uint16_t);
  description.append(kAlignment - 1 - (prefix + description.size()) % kAlignment, ' ') += '\n';
  const std::string header = std::string(kMagic) + static_cast<char>(description.size() % 256) +
                             static_cast<char>(description.size() / 256) + description;
  Bytes file(header.size() + values.size());
  std::ranges::copy(values, std::ranges::copy(AsBytes(header), file.begin()).out);
  return file;
}

}  // namespace rasterd
