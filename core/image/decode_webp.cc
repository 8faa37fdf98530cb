#include <webp/decode.h>

#include "core/base/error.h"
#include "core/image/codecs.h"
#include "core/image/webp_session.h"

namespace rasterd {
namespace {

// The library cannot be stopped, but it returns when its input runs out.
bool DecodeInSteps(ByteView bytes, size_t steps, std::span<uint8_t> out, int pitch) {
  WebPIDecoder* decoder = WebPINewRGB(MODE_RGBA, out.data(), out.size(), pitch);
  VP8StatusCode status = VP8_STATUS_SUSPENDED;
  for (size_t step = 1; step <= steps && status == VP8_STATUS_SUSPENDED; ++step) {
    ThrowIfStopped();
    status = WebPIUpdate(decoder, bytes.data(), bytes.size() * step / steps);
  }
  WebPIDelete(decoder);
  return status == VP8_STATUS_OK;
}

}  // namespace

ImageSize MeasureWebp(ByteView bytes) {
  ImageSize size;
  if (WebPGetInfo(bytes.data(), bytes.size(), &size.width, &size.height) == 0) {
    ThrowDamagedImage("WebP", "bad header");
  }
  // One colour takes a few bytes at any size.
  return CheckedImageSize(size.width, size.height, SIZE_MAX);
}

void DecodeWebp(ByteView bytes, const PixelRows& rows) {
  constexpr size_t kPixelsInStep = size_t{1} << 21;
  const size_t steps = size_t{1} * rows.size.width * rows.size.height / kPixelsInStep;
  const auto pitch = static_cast<int>(rows.stride * sizeof(Rgba8));
  const std::span<uint8_t> out(&rows.pixels->r, size_t{1} * pitch * rows.size.height);
  bool decoded = false;
  WebpSession().Run([&] {
    decoded = steps > 2 ? DecodeInSteps(bytes, steps, out, pitch)
                        : WebPDecodeRGBAInto(bytes.data(), bytes.size(), out.data(), out.size(),
                                             pitch) != nullptr;
  });
  if (!decoded) ThrowDamagedImage("WebP", "bad or animated picture data");
}

}  // namespace rasterd
