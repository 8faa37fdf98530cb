#include "core/base/uri.h"

#include <fmt/core.h>

#include <array>
#include <cctype>
#include <charconv>

#include "core/base/stopping.h"

namespace rasterd {
namespace {

constexpr uint8_t kNoDigit = 64;
constexpr std::array<uint8_t, 256> kBase64Digits = [] {
  constexpr std::string_view kAlphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<uint8_t, 256> digits{};
  digits.fill(kNoDigit);
  for (uint8_t i = 0; i < kNoDigit; ++i) digits[static_cast<uint8_t>(kAlphabet[i])] = i;
  digits['-'] = digits['+'];
  digits['_'] = digits['/'];
  return digits;
}();

}  // namespace

Bytes DecodeBase64(std::string_view text) {
  Bytes bytes(text.size() / 4 * 3 + 3);
  uint8_t* out = bytes.data();
  uint32_t bits = 0;
  int bit_count = 0;
  constexpr size_t kPiece = 1 << 20;
  for (size_t begin = 0; begin < text.size(); begin += kPiece) {
    ThrowIfStopped();
    for (const uint8_t c : AsBytes(text.substr(begin, kPiece))) {
      if (kBase64Digits[c] == kNoDigit) continue;
      bits = bits << 6 | kBase64Digits[c];
      bit_count += 6;
      if (bit_count < 8) continue;
      bit_count -= 8;
      *out++ = static_cast<uint8_t>(bits >> bit_count);
    }
  }
  bytes.resize(out - bytes.data());
  return bytes;
}

std::string PercentEncode(std::string_view path) {
  std::string url;
  for (const char c : path) {
    const auto byte = static_cast<uint8_t>(c);
    if (std::isalnum(byte) != 0 || std::string_view("-._~/").find(c) != std::string_view::npos) {
      url += c;
    } else {
      url += fmt::format("%{:02X}", byte);
    }
  }
  return url;
}

std::string PercentDecode(std::string_view text) {
  std::string decoded;
  StopCheck check;
  for (size_t i = 0; i < text.size(); ++i) {
    check.Step();
    const char* digits = text.data() + i + 1;
    uint8_t byte = 0;
    const bool escape = text[i] == '%' && i + 2 < text.size() &&
                        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += escape ? static_cast<char>(byte) : text[i];
    if (escape) i += 2;
  }
  return decoded;
}

std::optional<SharedBytes> DataOfUri(std::string_view uri) {
  const size_t comma = uri.find(',');
  if (!uri.starts_with("data:") || comma == std::string_view::npos) return std::nullopt;
  const std::string_view data = uri.substr(comma + 1);
  if (uri.substr(0, comma).ends_with(";base64")) return SharedBytes::Own(DecodeBase64(data));
  const std::string plain = PercentDecode(data);
  return SharedBytes::Own(Bytes(plain.begin(), plain.end()));
}

}  // namespace rasterd
