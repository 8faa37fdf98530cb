#pragma once
#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

// For short texts that people type: options, settings and headers.
namespace rasterd {

// Removes and returns what comes before the first `separator`, or everything if there is none.
inline std::string_view TakeUntil(std::string_view& text, std::string_view separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), head.size() + separator.size()));
  return head;
}

inline std::string_view TrimSpaces(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// Nothing unless the whole text is a number in this range.
template <class Number>
std::optional<Number> ParseNumber(std::string_view text, Number least, Number most) {
  Number number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool whole = failure == std::errc() && end == text.data() + text.size();
  return whole && number >= least && number <= most ? std::optional(number) : std::nullopt;
}

}  // namespace rasterd
