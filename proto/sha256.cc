#include "proto/sha256.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>

#include <array>

namespace rasterd {

std::string Sha256Hex(ByteView bytes) {
  sha256_ctx context;
  sha256_init(&context);
  sha256_update(&context, bytes.size(), bytes.data());
  std::array<uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_digest(&context, digest.size(), digest.data());
  std::string hex(2 * digest.size(), '0');
  base16_encode_update(hex.data(), digest.size(), digest.data());
  return hex;
}

}  // namespace rasterd
