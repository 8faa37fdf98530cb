#include <webp/decode.h>

#include "core/image/codecs.h"
#include "core/image/webp_session.h"

namespace rasterd {

ImageSize MeasureWebp(ByteView bytes) {
  ImageSize size;
  if (WebPGetInfo(bytes.data(), bytes.size(), &size.width, &size.height) == 0) {
    ThrowDamagedImage("WebP", "bad header");
  }
  // One colour takes a few bytes at any size.
  return CheckedImageSize(size.width, size.height, SIZE_MAX);
}

void DecodeWebp(ByteView bytes, const PixelRows& rows) {
  const auto pitch = static_cast<int>(rows.stride * sizeof(Rgba8));
  const std::span<uint8_t> out(&rows.pixels->r, size_t{1} * pitch * rows.size.height);
  bool decoded = false;
  WebpSession().Run(bytes.size() + out.size(), [&] {
    decoded =
        WebPDecodeRGBAInto(bytes.data(), bytes.size(), out.data(), out.size(), pitch) != nullptr;
  });
  if (!decoded) ThrowDamagedImage("WebP", "bad or animated picture data");
}

}  // namespace rasterd
