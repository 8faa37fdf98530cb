#pragma once
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "core/base/error.h"

namespace rasterd::gltf {

// Also reads, with a warning, what exporters write that is not quite JSON: NaN and infinity, and
// strings with raw line breaks, lone backslashes or bytes that are not UTF-8.
std::shared_ptr<const nlohmann::json> ParseDocument(std::string_view text, Warnings& warnings);

}  // namespace rasterd::gltf
