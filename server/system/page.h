#pragma once
#include <string>
#include <string_view>

#include "core/base/buffer.h"

// Carries data inside pages and JSON.
namespace rasterd {

std::string Base64(ByteView bytes);

// Puts `json` in place of the page's {{data}}, and then `script` in place of its {{script}}.
std::string FillPage(std::string_view page, std::string_view json, std::string_view script);

}  // namespace rasterd
