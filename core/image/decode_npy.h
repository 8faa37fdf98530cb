#pragma once
#include "core/base/buffer.h"
#include "core/image/samples.h"

namespace rasterd {

bool IsNpy(ByteView file);

// An array of numbers or booleans, of shape (width), (height, width) or (height, width, channels),
// after any further axes of length 1, and in either order of bytes and of axes. Throws Error.
Samples DecodeNpy(const SharedBytes& file);

}  // namespace rasterd
