#pragma once
#include <cstdint>
#include <memory>
#include <span>

#include "core/base/buffer.h"
#include "core/base/work_limits.h"

struct z_stream_s;

namespace rasterd {

// A zlib stream is a bare one with a header and a checksum.
enum class DeflateFraming { kBare, kZlib };

// Inflates a stream piece by piece.
class Inflater {
 public:
  // `packed` must outlive this.
  Inflater(ByteView packed, DeflateFraming framing);
  ~Inflater();

  // Fills `into`. False if the stream is damaged or ends too soon.
  bool Read(std::span<uint8_t> into);
  // Whether the stream ends soundly, just after what has been read.
  bool Finish();

 private:
  // Returns how many bytes it wrote.
  size_t Fill(std::span<uint8_t> into);

  ForeignMemory window_;
  ByteView rest_;
  std::unique_ptr<z_stream_s> stream_;
  int status_;
};

// Fills `into`, three times as fast as an Inflater. False if the stream is damaged or has another
// length.
bool Inflate(ByteView packed, DeflateFraming framing, std::span<uint8_t> into);

// As PNG and zip use it.
uint32_t Crc32(ByteView bytes);

}  // namespace rasterd
