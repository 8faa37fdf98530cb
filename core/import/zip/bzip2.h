#pragma once
#include <cstdint>
#include <span>

#include "core/base/buffer.h"

namespace rasterd {

// Fills `into`. False if the stream is damaged or ends too soon.
bool UnpackBzip2(ByteView packed, std::span<uint8_t> into);

}  // namespace rasterd
