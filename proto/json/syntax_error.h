#pragma once
#include <string_view>

#include "core/base/error.h"

namespace rasterd {

// Words nlohmann's `message` for people, with the line and column. `position` is the number of
// bytes of `text` that the library had read.
Error SyntaxError(std::string_view text, size_t position, std::string_view message);

}  // namespace rasterd
