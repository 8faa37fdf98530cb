#pragma once
#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/error.h"

// Letter case here is ASCII's. A line ends with LF, CRLF or CR.
namespace rasterd {

constexpr char LowerCase(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

inline std::string LowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = LowerCase(c);
  return lower;
}

// Whether `word` is `keyword`, which is in lower case, in any letter case.
inline bool IsKeyword(std::string_view word, std::string_view keyword) {
  return std::ranges::equal(word, keyword, [](char a, char b) { return LowerCase(a) == b; });
}

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }
// Spaces and control characters, line ends included.
constexpr bool IsSpace(char c) { return static_cast<uint8_t>(c) <= ' '; }

std::string_view Trim(std::string_view text);
// Without a pair of double quotes around it.
std::string_view Unquote(std::string_view text);

// The file's text, after any UTF-8 byte-order mark.
std::string_view TextOfFile(ByteView bytes);

// The start of a user's text, in quotes, for a message.
std::string Quote(std::string_view text);

// Cuts text into pieces to parse in parallel. `find_cut` gives the first offset, not before the one
// it is given, at which a piece may start, or npos. The pieces depend on the text alone.
std::vector<std::string_view> SplitText(std::string_view text,
                                        const std::function<size_t(size_t)>& find_cut);

}  // namespace rasterd
