#pragma once
#include <cstddef>
#include <cstdint>

#include "core/base/buffer.h"
#include "core/image/image.h"
#include "core/math/color.h"
#include "core/math/vector.h"

// Decoders throw an Error that names the cause; the caller adds the file's name.
namespace rasterd {

struct ImageSize {
  int width = 0;
  int height = 0;
};

// PNG, JPEG, WebP, TIFF, DDS, PSD, GIF, BMP or TGA, by content. Gamma and profiles are ignored.
Image<Rgba8> DecodeImage(ByteView bytes);

// The same in two steps, for a caller with its own memory. Neither side is past kMaxImageSide.
ImageSize MeasureImage(ByteView bytes);
// `stride` is the number of pixels from one row to the next.
void DecodeImageInto(ByteView bytes, Rgba8* pixels, size_t stride);

// Radiance, OpenEXR, or PNG or JPEG in sRGB, by content. As linear RGB: finite, and not negative.
Image<Vec3f> DecodeLinear(ByteView bytes);

}  // namespace rasterd
