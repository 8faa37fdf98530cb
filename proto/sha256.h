#pragma once
#include <string>

#include "core/base/buffer.h"

namespace rasterd {

// In lower-case hex.
std::string Sha256Hex(ByteView bytes);

}  // namespace rasterd
