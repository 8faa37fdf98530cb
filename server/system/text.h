#pragma once
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace rasterd {

// With control characters written as \xNN, so that a terminal or a log shows it as one line.
std::string Printable(std::string_view text);

// Removes and returns what comes before the first `separator`, or everything if there is none.
std::string_view TakeUntil(std::string_view& text, std::string_view separator);

std::string_view TrimSpaces(std::string_view text);

// Nothing unless the whole text is a number in this range.
template <class Number>
std::optional<Number> ParseNumber(std::string_view text, Number least, Number most) {
  Number number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool whole = failure == std::errc() && end == text.data() + text.size();
  return whole && number >= least && number <= most ? std::optional(number) : std::nullopt;
}

// "1 model", "2 models".
std::string Counted(size_t count, std::string_view noun);

}  // namespace rasterd
