#include "server/store/digest.h"

#include <fmt/core.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>

#include "host/files/errors.h"
#include "proto/sha256.h"
#include "server/system/shared_bytes.h"

namespace rasterd {

Digest& Digest::Add(const SharedBytes& bytes) {
  ForEachPiece(bytes,
               [this](ByteView piece) { sha256_update(&context_, piece.size(), piece.data()); });
  return *this;
}

Digest& Digest::AddField(std::string_view text) {
  return Add({AsBytes(std::to_string(text.size()) + ":")}).Add({AsBytes(text)});
}

std::string Digest::Hex() {
  std::array<uint8_t, SHA256_DIGEST_SIZE> digest = {};
  sha256_digest(&context_, digest.size(), digest.data());
  return ToHex(digest);
}

std::string Checksum(std::string_view label, std::span<const SharedBytes> pieces) {
  XXH3_state_t state = {};
  XXH3_128bits_reset(&state);
  const auto add = [&](ByteView bytes) { XXH3_128bits_update(&state, bytes.data(), bytes.size()); };
  add(AsBytes(label));
  for (const SharedBytes& piece : pieces) ForEachPiece(piece, add);
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string DescribeDamage(uint64_t size, uint64_t stored_size) {
  return size == stored_size ? "its bytes do not match their SHA-256"
                             : fmt::format("it has {} bytes in place of {}", size, stored_size);
}

std::string RandomId() {
  std::array<uint8_t, 16> bytes = {};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw FileError("get", "random bytes");
  return ToHex(bytes);
}

}  // namespace rasterd
