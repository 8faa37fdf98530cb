#pragma once
#include <string>
#include <string_view>

namespace rasterd {

// For a key that is unknown in the object at this JSON Pointer: its dotted path, such as
// "camera.azimuth", if it belongs below that object or in one around it. Else empty.
std::string HomeOfKey(std::string_view key, const std::string& pointer);

}  // namespace rasterd
