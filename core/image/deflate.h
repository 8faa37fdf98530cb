#pragma once
#include <cstddef>

#include "core/base/buffer.h"

namespace rasterd {

// The zlib stream of a PNG's filtered rows: quick, and the same bytes at any thread count.
Bytes DeflateRows(ByteView rows);

}  // namespace rasterd
