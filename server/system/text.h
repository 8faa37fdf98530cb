#pragma once
#include <cstddef>
#include <string>
#include <string_view>

namespace rasterd {

// With control characters written as \xNN, so that a terminal or a log shows it as one line.
std::string Printable(std::string_view text);

// Removes and returns what comes before the first `separator`, or everything if there is none.
std::string_view TakeUntil(std::string_view& text, std::string_view separator);

std::string_view TrimSpaces(std::string_view text);

// "1 model", "2 models".
std::string Counted(size_t count, std::string_view noun);

}  // namespace rasterd
