#include "server/system/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

namespace rasterd {
namespace {

// In bytes; 0 if no character starts so.
size_t LengthOfCharacter(uint8_t lead) {
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  return lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
}

// Second bytes are limited, to rule out overlong forms, surrogates and what is past U+10FFFF.
bool ContinuesCharacter(uint8_t lead, size_t position, uint8_t byte) {
  if (byte < 0x80 || byte > 0xBF) return false;
  return position > 1 || !((lead == 0xE0 && byte < 0xA0) || (lead == 0xED && byte > 0x9F) ||
                           (lead == 0xF0 && byte < 0x90) || (lead == 0xF4 && byte > 0x8F));
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string printable;
  uint8_t previous = 0;
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    // U+0080 to U+009F are controls too.
    const bool two_byte_control = previous == 0xC2 && byte >= 0x80 && byte < 0xA0;
    if (two_byte_control) printable.pop_back();
    if (two_byte_control || byte < ' ' || byte == 0x7F) {
      printable += fmt::format("\\x{:02x}", byte);
    } else {
      printable += c;
    }
    previous = byte;
  }
  return printable;
}

std::string ValidUtf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const auto lead = static_cast<uint8_t>(text[0]);
    const size_t length = LengthOfCharacter(lead);
    size_t taken = 1;
    while (taken < std::min(length, text.size()) && ContinuesCharacter(lead, taken, text[taken])) {
      ++taken;
    }
    valid += taken == length ? text.substr(0, taken) : "\xEF\xBF\xBD";
    text.remove_prefix(taken);
  }
  return valid;
}

std::string Counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace rasterd
