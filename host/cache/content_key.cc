#include "host/cache/content_key.h"

#include <fmt/core.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "host/files/errors.h"

namespace rasterd {

std::string ContentKey(ByteView bytes) {
  static const auto kSecret = [] {
    std::array<uint8_t, XXH3_SECRET_DEFAULT_SIZE> secret = {};
    if (getentropy(secret.data(), secret.size()) != 0) throw FileError("get", "random bytes");
    return secret;
  }();
  constexpr size_t kPiece = size_t{16} << 20;
  XXH3_state_t state = {};
  XXH3_128bits_reset_withSecret(&state, kSecret.data(), kSecret.size());
  for (size_t done = 0; done < bytes.size(); done += kPiece) {
    ThrowIfStopped();
    XXH3_128bits_update(&state, &bytes[done], std::min(kPiece, bytes.size() - done));
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace rasterd
