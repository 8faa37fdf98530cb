#pragma once
#include <string>
#include <string_view>

#include "core/base/error.h"

namespace rasterd {

// A model that breaks its format's rules.
Error BadModel(const std::string& detail);
// The same, with the number of the line of `text` that holds `place`.
Error BadModelAt(std::string_view text, const char* place, std::string_view detail);

}  // namespace rasterd
