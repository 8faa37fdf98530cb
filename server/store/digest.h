#pragma once
#include <nettle/sha2.h>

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

// 32 hex digits from the system's secure generator.
std::string RandomId();

}  // namespace rasterd
