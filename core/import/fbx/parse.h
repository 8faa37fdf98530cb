#pragma once
#include <string_view>
#include <vector>

#include "core/import/fbx/record.h"

namespace rasterd::fbx {

inline constexpr std::string_view kBinarySignature = "Kaydara FBX Binary";

// Both return a root and then its descendants, which point into the file.
std::vector<Record> ParseBinary(std::string_view file);
std::vector<Record> ParseText(std::string_view file);

// Of a file that ParseBinary took.
uint32_t BinaryVersion(std::string_view file);

}  // namespace rasterd::fbx
