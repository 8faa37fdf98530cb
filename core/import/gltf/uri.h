#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "core/base/buffer.h"

namespace rasterd::gltf {

// Decodes each %XX once. A percent sign before anything else stays.
std::string PercentDecode(std::string_view text);

// The content of a data: URI; nothing for any other.
std::optional<SharedBytes> DataOfUri(std::string_view uri);

}  // namespace rasterd::gltf
