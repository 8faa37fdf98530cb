#include "proto/sha256.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>

#include <array>

namespace rasterd {

std::string ToHex(ByteView bytes) {
  std::string hex(2 * bytes.size(), '0');
  base16_encode_update(hex.data(), bytes.size(), bytes.data());
  return hex;
}

std::string Sha256Hex(ByteView bytes) {
  sha256_ctx context;
  sha256_init(&context);
  sha256_update(&context, bytes.size(), bytes.data());
  std::array<uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_digest(&context, digest.size(), digest.data());
  return ToHex(digest);
}

}  // namespace rasterd
