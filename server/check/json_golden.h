#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "server/check/result.h"

namespace rasterd {

// Compares an output such as labels.json with its golden, by their values. Nothing if they match.
std::optional<Finding> CompareJson(const std::string& name, std::string_view golden,
                                   std::string_view actual);

}  // namespace rasterd
