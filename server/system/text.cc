#include "server/system/text.h"

#include <fmt/core.h>

#include <cstdint>

namespace rasterd {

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

std::string Counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace rasterd
