#pragma once
#include <optional>
#include <string_view>

#include "core/base/error.h"

namespace rasterd {

inline constexpr const char* kUnsupportedCode = "unsupported_format";
// Of a zip that holds no 3D file of any kind.
inline constexpr const char* kNoModelCode = "no_model";

// The Error, with its remedy, if the name is that of a 3D file that no reader takes.
std::optional<Error> Unsupported(std::string_view path);

}  // namespace rasterd
