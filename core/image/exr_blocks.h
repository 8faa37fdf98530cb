#pragma once
#include <cstdint>

#include "core/base/buffer.h"
#include "core/image/exr_header.h"

namespace rasterd {

// The rows of a block of this size, or an Error.
Bytes UnpackExrBlock(const ExrHeader& header, ImageSize size, ByteView packed);

// Exact.
float FloatOfHalf(uint16_t half);

}  // namespace rasterd
