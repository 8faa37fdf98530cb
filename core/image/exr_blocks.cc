// Debian has no archive of tinyexr, so it is compiled here, and adds nothing to load. Only its
// decompression is used: Debian 12's loader trusts a file's sizes, and cannot be stopped.
#include "core/image/exr_blocks.h"

#include <array>
#include <cstring>
#include <vector>

#include "core/base/stopping.h"
#include "core/base/work_limits.h"
#include "core/image/exr_cursor.h"
#include "core/image/exr_huffman.h"

#define TINYEXR_IMPLEMENTATION
#include <tinyexr.h>

namespace rasterd {
namespace {

struct Palette {
  std::vector<uint16_t> values = std::vector<uint16_t>(1 << 16);
  uint16_t last = 0;
};

// PIZ numbers the 16-bit words that occur in a block, which a bitmap marks. 0 always does.
Palette ReadPalette(ExrCursor& cursor) {
  const auto [first_byte, last_byte] = cursor.Read<std::array<uint16_t, 2>>();
  Palette palette;
  if (last_byte >= palette.values.size() / 8) ThrowDamagedExr("bad PIZ data");
  for (int byte = first_byte; byte <= last_byte; ++byte) {
    const auto marks = cursor.Read<uint8_t>();
    for (int bit = byte == 0 ? 1 : 0; bit < 8; ++bit) {
      if ((marks >> bit & 1) != 0) palette.values[++palette.last] = 8 * byte + bit;
    }
  }
  return palette;
}

void UnpackPiz(const ExrHeader& header, ImageSize size, ByteView packed, Bytes& rows) {
  ExrCursor cursor = {packed};
  const Palette palette = ReadPalette(cursor);
  Buffer<uint16_t> planes(rows.size() / sizeof(uint16_t));
  DecodeExrHuffman(cursor.TakeCounted(), planes);
  uint16_t* plane = planes.data();
  for (const ExrChannel& channel : header.channels) {
    const auto words = static_cast<int>(channel.SampleBytes() / sizeof(uint16_t));
    const int row_words = words * size.width;
    for (int word = 0; word < words; ++word) {
      ThrowIfStopped();
      tinyexr::wav2Decode(plane + word, size.width, words, size.height, row_words, palette.last);
    }
    for (int y = 0; y < size.height; ++y, plane += row_words) {
      for (int i = 0; i < row_words; ++i) plane[i] = palette.values[plane[i]];
      std::memcpy(&rows[(y * header.pixel_bytes + channel.bytes_before) * size.width], plane,
                  row_words * sizeof(uint16_t));
    }
  }
}

bool UnpackZip(ByteView packed, Bytes& rows) {
  constexpr size_t kZlibMemory = 48 << 10;
  const ForeignMemory memory(kZlibMemory);
  uLongf size = rows.size();
  return tinyexr::DecompressZip(rows.data(), &size, packed.data(), packed.size()) &&
         size == rows.size();
}

}  // namespace

Bytes UnpackExrBlock(const ExrHeader& header, ImageSize size, ByteView packed) {
  using enum ExrCompression;
  Bytes rows(header.pixel_bytes * size.width * size.height);
  if (packed.size() == rows.size()) {  // compression would have gained nothing
    CopyBytes(packed, rows.data());
  } else if (packed.size() > rows.size() || header.compression == kNone) {
    ThrowDamagedExr("a block has the wrong size");
  } else if (header.compression == kPiz) {
    UnpackPiz(header, size, packed, rows);
  } else if (header.compression == kRle) {
    if (!tinyexr::DecompressRle(rows.data(), rows.size(), packed.data(), packed.size())) {
      ThrowDamagedExr("bad RLE data");
    }
  } else if (!UnpackZip(packed, rows)) {
    ThrowDamagedExr("bad ZIP data");
  }
  return rows;
}

float FloatOfHalf(uint16_t half) { return tinyexr::half_to_float({half}).f; }

}  // namespace rasterd
