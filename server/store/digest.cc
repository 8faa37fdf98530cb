#include "server/store/digest.h"

#include <unistd.h>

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

std::string RandomId() {
  std::array<uint8_t, 16> bytes = {};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw FileError("get", "random bytes");
  return ToHex(bytes);
}

}  // namespace rasterd
