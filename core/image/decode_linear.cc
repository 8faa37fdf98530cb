#include <string_view>

#include "core/base/error.h"
#include "core/image/codecs.h"
#include "core/image/map_pixels.h"

namespace rasterd {

Image<Vec3f> DecodeLinear(ByteView bytes) {
  const std::string_view text = AsText(bytes);
  if (text.starts_with("#?")) return DecodeHdr(bytes);
  if (text.starts_with(kExrStart)) return DecodeExr(bytes);
  if (!text.starts_with(kPngStart) && !text.starts_with(kJpegStart)) {
    throw Error(ErrorKind::kInvalid, "unsupported_image",
                "The file is not a Radiance, OpenEXR, PNG or JPEG image: save it as .hdr, .exr, "
                ".png or .jpg.");
  }
  return MapPixels(DecodeImage(bytes), [&linear = LinearOfSrgb8()](Rgba8 pixel) {
    return Vec3f{linear[pixel.r], linear[pixel.g], linear[pixel.b]};
  });
}

}  // namespace rasterd
