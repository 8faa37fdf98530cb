#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "core/base/buffer.h"

namespace rasterd {

// A path as a relative URL. Every byte but letters, digits and "-._~/" is escaped.
std::string PercentEncode(std::string_view path);
// Decodes each %XX once. A percent sign before anything else stays.
std::string PercentDecode(std::string_view text);

// Skips padding and line breaks.
Bytes DecodeBase64(std::string_view text);

// The content of a data: URI; nothing for any other.
std::optional<SharedBytes> DataOfUri(std::string_view uri);

}  // namespace rasterd
