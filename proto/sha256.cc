#include "proto/sha256.h"
#include "core/base/error.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>

#include <algorithm>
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
  constexpr size_t kPiece = size_t{16} << 20;
  for (size_t done = 0; done < bytes.size(); done += kPiece) {
    if (done > 0) ThrowIfStopped();
    sha256_update(&context, std::min(kPiece, bytes.size() - done), &bytes[done]);
  }
  std::array<uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_digest(&context, digest.size(), digest.data());
  return ToHex(digest);
}

}  // namespace rasterd
