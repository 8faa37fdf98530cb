#pragma once
#include "core/base/buffer.h"
#include "core/image/image.h"
#include "core/math/color.h"
#include "core/math/vector.h"

// Decoders throw an Error that names the cause; the caller adds the file's name.
namespace rasterd {

// PNG, JPEG, BMP, TGA or WebP, recognised by content. Gamma and colour profiles are ignored.
Image<Rgba8> DecodeImage(ByteView bytes);

// A Radiance .hdr file, as linear RGB.
Image<Vec3f> DecodeHdr(ByteView bytes);

}  // namespace rasterd
