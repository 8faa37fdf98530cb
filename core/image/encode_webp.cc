#include <fmt/core.h>
#include <webp/encode.h>

#include <algorithm>
#include <cstring>

#include "core/base/stopping.h"
#include "core/image/codecs.h"
#include "core/image/encode.h"
#include "core/image/webp_session.h"

namespace rasterd {
namespace {

// In the planes that lossy WebP codes: brightness, two of colour at half the size, and alpha.
WebPPicture EmptyPicture(int width, int height) {
  WebPPicture picture;
  WebPPictureInit(&picture);
  picture.width = width;
  picture.height = height;
  return picture;
}

// Band by band, as the library's conversion cannot be stopped.
bool Import(const Image<Rgba8>& image, WebPPicture& whole) {
  constexpr int kBandRows = 64;  // even, so that no two bands share a sample of colour
  whole.colorspace = WEBP_YUV420A;
  if (WebPPictureAlloc(&whole) == 0) return false;
  bool opaque = true;
  for (int top = 0; top < image.height; top += kBandRows) {
    WebPPicture band = EmptyPicture(image.width, std::min(kBandRows, image.height - top));
    if (WebPPictureImportRGBA(&band, &image.Row(top)->r, image.width * 4) == 0) return false;
    const size_t first = size_t{1} * top * whole.y_stride;
    const size_t count = size_t{1} * band.height * whole.y_stride;
    std::memcpy(whole.y + first, band.y, count);
    band.a != nullptr ? std::memcpy(whole.a + first, band.a, count)
                      : std::memset(whole.a + first, 255, count);
    opaque = opaque && band.a == nullptr;
    const size_t first_color = size_t{1} * top / 2 * whole.uv_stride;
    const size_t colors = (size_t{1} + band.height) / 2 * whole.uv_stride;
    std::memcpy(whole.u + first_color, band.u, colors);
    std::memcpy(whole.v + first_color, band.v, colors);
    WebPPictureFree(&band);
  }
  if (opaque) {
    whole.colorspace = WEBP_YUV420;
    whole.a = nullptr;
  }
  return true;
}

int AppendToFile(const uint8_t* bytes, size_t size, const WebPPicture* picture) {
  const auto append = [&] {
    // Nearly the whole file comes at once, and a few bytes after it should not copy it again.
    constexpr size_t kPiece = 1 << 20;
    Bytes& file = *static_cast<Bytes*>(picture->custom_ptr);
    if (file.capacity() < file.size() + size) file.reserve(file.size() + size + 64);
    for (size_t at = 0; at < size; at += kPiece) {
      ThrowIfStopped();
      AppendBytes(file, {bytes + at, std::min(kPiece, size - at)});
    }
  };
  static_cast<WebpSession*>(picture->user_data)->Guard(append);
  return 1;
}

int MayGoOn(int /*percent*/, const WebPPicture* picture) {
  static_cast<WebpSession*>(picture->user_data)->Guard([] { ThrowIfStopped(); });
  return 1;
}

[[noreturn]] void ThrowTooLarge(int width, int height) {
  throw Error(ErrorKind::kTooLarge, "image_too_large",
              fmt::format("This {}x{} image is too large for WebP, whose sides end at {} pixels: "
                          "ask for a smaller size or for PNG.",
                          width, height, WEBP_MAX_DIMENSION));
}

}  // namespace

void CheckWebpHolds(int width, int height) {
  if (std::max(width, height) > WEBP_MAX_DIMENSION) ThrowTooLarge(width, height);
}

Bytes EncodeWebp(const Image<Rgba8>& image) {
  CheckWebpHolds(image.width, image.height);
  WebpSession session;
  Bytes file;
  WebPPicture picture = EmptyPicture(image.width, image.height);
  picture.writer = AppendToFile;
  picture.custom_ptr = &file;
  picture.progress_hook = MayGoOn;
  picture.user_data = &session;
  WebPConfig config;
  bool encoded = false;
  session.Run(image.pixels.size() * sizeof(Rgba8), [&] {
    encoded = WebPConfigPreset(&config, WEBP_PRESET_DEFAULT, kLossyQuality) != 0 &&
              Import(image, picture) && WebPEncode(&config, &picture) != 0;
  });
  if (!encoded) ThrowTooLarge(image.width, image.height);
  return file;
}

}  // namespace rasterd
