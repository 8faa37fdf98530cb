#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/buffer.h"
#include "core/image/decode.h"

namespace rasterd {

// These two have the file's own numbers.
enum class ExrCompression : uint8_t { kNone, kRle, kZipRow, kZip, kPiz };
enum class ExrType : uint32_t { kUnsigned, kHalf, kFloat };

struct ExrChannel {
  ExrType type = ExrType::kHalf;
  size_t bytes_before = 0;  // for each pixel, in the earlier channels

  [[nodiscard]] size_t SampleBytes() const { return type == ExrType::kHalf ? 2 : 4; }
};

// Of a file's full-sized picture. A row of a block holds one channel after the other.
struct ExrHeader {
  ImageSize size;
  int32_t top = 0;  // the number of the first row
  ExrCompression compression = ExrCompression::kNone;
  std::vector<ExrChannel> channels;
  std::array<ExrChannel, 3> rgb;
  size_t pixel_bytes = 0;
  bool tiled = false;
  ImageSize block;   // a tile, or whole rows; within `size`
  ByteView offsets;  // eight bytes for each block, row by row

  [[nodiscard]] size_t BlocksAcross() const { return (size.width - 1) / block.width + 1; }
  [[nodiscard]] size_t BlockCount() const {
    return BlocksAcross() * ((size.height - 1) / block.height + 1);
  }
};

// Throws if the file is of a kind that is not read.
ExrHeader ReadExrHeader(ByteView bytes);

}  // namespace rasterd
