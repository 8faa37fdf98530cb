#include "core/image/inflate.h"

#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <new>

#include "core/base/interrupt.h"
#include "core/base/stopping.h"

namespace rasterd {
namespace {

constexpr size_t kZlibMemory = 48 << 10;

}  // namespace

Inflater::Inflater(ByteView packed, DeflateFraming framing)
    : window_(kZlibMemory),
      rest_(packed),
      stream_(std::make_unique<z_stream>()),
      status_(
          inflateInit2(stream_.get(), framing == DeflateFraming::kBare ? -MAX_WBITS : MAX_WBITS)) {
  if (status_ != Z_OK) throw std::bad_alloc();
}

Inflater::~Inflater() { inflateEnd(stream_.get()); }

size_t Inflater::Fill(std::span<uint8_t> into) {
  constexpr size_t kStep = 1 << 18;
  size_t filled = 0;
  while (filled < into.size() && status_ == Z_OK) {
    ThrowIfStopped();
    stream_->next_in = rest_.data();
    stream_->avail_in = std::min(rest_.size(), kStep);
    stream_->next_out = &into[filled];
    stream_->avail_out = std::min(into.size() - filled, kStep);
    status_ = inflate(stream_.get(), Z_NO_FLUSH);
    rest_ = rest_.subspan(stream_->next_in - rest_.data());
    filled = stream_->next_out - into.data();
  }
  if (status_ == Z_MEM_ERROR) throw std::bad_alloc();
  return filled;
}

bool Inflater::Read(std::span<uint8_t> into) { return Fill(into) == into.size(); }

bool Inflater::Finish() {
  std::array<uint8_t, 1> excess{};
  return Fill(excess) == 0 && status_ == Z_STREAM_END;
}

bool Inflate(ByteView packed, DeflateFraming framing, std::span<uint8_t> into) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  const auto decompress =
      framing == DeflateFraming::kBare ? libdeflate_deflate_decompress : libdeflate_zlib_decompress;
  libdeflate_result result = LIBDEFLATE_BAD_DATA;
  RunInterruptibly(packed.size() + into.size(), [&] {
    result =
        decompress(inflater.get(), packed.data(), packed.size(), into.data(), into.size(), nullptr);
  });
  return result == LIBDEFLATE_SUCCESS;
}

uint32_t Crc32(ByteView bytes) {
  uint32_t crc = 0;
  ForEachStretch(bytes.size(), [&](size_t begin, size_t end) {
    crc = libdeflate_crc32(crc, &bytes[begin], end - begin);
  });
  return crc;
}

}  // namespace rasterd
