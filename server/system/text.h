#pragma once
#include <cstddef>
#include <string>
#include <string_view>

#include "core/base/parsing.h"

namespace rasterd {

// With control characters written as \xNN, so that a terminal or a log shows it as one line.
std::string Printable(std::string_view text);

// With U+FFFD for what is not UTF-8, just as in JSON answers.
std::string ValidUtf8(std::string_view text);

// "1 model", "2 models".
std::string Counted(size_t count, std::string_view noun);

}  // namespace rasterd
