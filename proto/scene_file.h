#pragma once
#include <string_view>

namespace rasterd {

// For a JSON file that is no valid scene: whether it is a faulty one, which must fail the check,
// and not some other program's file.
bool IsMeantAsScene(std::string_view text);

}  // namespace rasterd
