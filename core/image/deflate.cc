#include "core/image/deflate.h"

#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

#include "core/base/interrupt.h"
#include "core/base/parallel.h"
#include "core/base/stopping.h"
#include "core/base/work_limits.h"

// Both libraries run at their fastest level, which still beats stb's own compressor on size.
// libdeflate is the faster on detail. zlib is the faster on runs of zeros, as a background filters
// to, and only its streams can be joined, so that threads can share the work.
namespace rasterd {
namespace {

constexpr int kFastest = 1;
// Of either library, at that level.
constexpr size_t kCompressorMemory = 288 << 10;

bool IsMostlyZeros(ByteView bytes) {
  constexpr size_t kStep = 509;  // a prime, so that the samples do not line up in columns
  constexpr double kBreakEven = 0.6;
  size_t samples = 0;
  size_t zeros = 0;
  for (size_t i = 0; i + sizeof(uint64_t) <= bytes.size(); i += kStep, ++samples) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[i], sizeof word);
    zeros += word == 0 ? 1 : 0;
  }
  return static_cast<double>(zeros) > kBreakEven * static_cast<double>(samples);
}

Bytes DeflateWhole(ByteView bytes) {
  const ForeignMemory memory(kCompressorMemory);
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> deflater(
      libdeflate_alloc_compressor(kFastest), libdeflate_free_compressor);
  if (!deflater) throw std::bad_alloc();
  Bytes stream(libdeflate_zlib_compress_bound(deflater.get(), bytes.size()));
  size_t size = 0;
  RunInterruptibly(bytes.size(), [&] {
    size = libdeflate_zlib_compress(deflater.get(), bytes.data(), bytes.size(), stream.data(),
                                    stream.size());
  });
  stream.resize(size);
  return stream;
}

// Within zlib's buffer, which then never has to slide.
constexpr size_t kStripBytes = 65000;

// Bare deflate blocks that end on a whole byte.
std::vector<uint8_t> DeflateStrip(ByteView strip, bool is_last) {
  constexpr int kMemoryLevel = 8;
  const ForeignMemory memory(kCompressorMemory);
  z_stream stream{};
  if (deflateInit2(&stream, kFastest, Z_DEFLATED, -MAX_WBITS, kMemoryLevel, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  // Whole-length matches, and more of them remembered: else some files are larger than stb's.
  deflateTune(&stream, /*good_length=*/4, /*max_lazy=*/64, /*nice_length=*/258, /*max_chain=*/4);
  std::array<uint8_t, kStripBytes + kStripBytes / 8> room;
  stream.next_in = strip.data();
  stream.avail_in = strip.size();
  stream.next_out = room.data();
  stream.avail_out = room.size();
  deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
  deflateEnd(&stream);
  return {room.data(), stream.next_out};
}

Bytes DeflateInStrips(ByteView bytes) {
  std::vector<std::vector<uint8_t>> strips((bytes.size() + kStripBytes - 1) / kStripBytes);
  ParallelRanges(bytes.size(), kStripBytes, [&](size_t begin, size_t end) {
    strips[begin / kStripBytes] =
        DeflateStrip(bytes.subspan(begin, end - begin), end == bytes.size());
  });
  Bytes stream = {0x78, 0x01};  // a zlib header for the fastest level
  size_t size = stream.size() + sizeof(uint32_t);
  for (const auto& strip : strips) size += strip.size();
  stream.reserve(size);
  for (const auto& strip : strips) {
    ThrowIfStopped();
    AppendBytes(stream, strip);
  }
  const uint32_t checksum = libdeflate_adler32(1, bytes.data(), bytes.size());
  for (int shift = 24; shift >= 0; shift -= 8) stream.push_back(checksum >> shift & 0xFF);
  return stream;
}

}  // namespace

Bytes DeflateRows(ByteView rows) {
  return IsMostlyZeros(rows) ? DeflateInStrips(rows) : DeflateWhole(rows);
}

}  // namespace rasterd
