#pragma once
#include <nettle/sha2.h>

#include <span>
#include <string>
#include <string_view>

#include "core/base/buffer.h"

namespace rasterd {

// SHA-256.
class Digest {
 public:
  Digest() { sha256_init(&context_); }

  Digest& Add(const SharedBytes& bytes);
  // With its length, so that no two lists of fields give the same input.
  Digest& AddField(std::string_view text);
  // Ends the input. In lower case.
  std::string Hex();

 private:
  sha256_ctx context_ = {};
};

// XXH3's 128 bits, in lower-case hex, of the label and the pieces. It is ten times as fast as
// SHA-256, and shows damage, but not forgery. It is part of the stored format.
inline constexpr size_t kChecksumDigits = 32;
std::string Checksum(std::string_view label, std::span<const SharedBytes> pieces);

// How a file whose hash is wrong differs from what was stored, as a clause.
std::string DescribeDamage(uint64_t size, uint64_t stored_size);

// 32 hex digits from the system's secure generator.
std::string RandomId();

}  // namespace rasterd
