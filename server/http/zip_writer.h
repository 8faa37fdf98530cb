#pragma once
#include <span>
#include <string>

#include "core/base/buffer.h"

namespace rasterd {

struct ZipEntry {
  std::string name;
  ByteView content;
};

// An archive of at least one entry. Nothing is compressed, since images already are.
Bytes WriteZip(std::span<const ZipEntry> entries);

}  // namespace rasterd
