#pragma once
#include <string>

#include "core/base/buffer.h"

namespace rasterd {

// In lower case.
std::string ToHex(ByteView bytes);

// In lower-case hex.
std::string Sha256Hex(ByteView bytes);

}  // namespace rasterd
