#pragma once
#include <string>

#include "core/base/buffer.h"

namespace rasterd {

// Names the bytes, within this process. The hash is ten times as fast as SHA-256, and has a random
// secret, so that nobody can prepare two files with one key.
std::string ContentKey(ByteView bytes);

}  // namespace rasterd
