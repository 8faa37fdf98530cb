#include "server/store/digest.h"

#include <nettle/base16.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "server/system/errors.h"
#include "server/system/shared_bytes.h"

namespace rasterd {
namespace {

std::string ToHex(ByteView bytes) {
  std::string hex(2 * bytes.size(), '0');
  base16_encode_update(hex.data(), bytes.size(), bytes.data());
  return hex;
}

}  // namespace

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
