#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "core/base/buffer.h"

namespace rasterd {

// A file, as a zip's central directory lists it. None of this has been checked.
struct ZipEntry {
  std::string name;          // in UTF-8
  std::string written_name;  // its bytes, in whatever code page; empty if they are `name`
  bool encrypted = false;
  uint16_t method = 0;
  uint32_t crc = 0;
  uint64_t size = 0;
  uint64_t packed_size = 0;
  uint64_t header_offset = 0;
};

// As PKWARE's APPNOTE.TXT describes it, with zip64. Throws if it is damaged or has too many files.
std::vector<ZipEntry> ReadZipDirectory(ByteView zip);

// Fewer than `packed_size` if the archive does not hold them all.
ByteView PackedBytesOf(const ZipEntry& entry, ByteView zip);

}  // namespace rasterd
