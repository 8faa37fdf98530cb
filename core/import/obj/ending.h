#pragma once
#include <string_view>

namespace rasterd {

// Whether OBJ text seems to stop in the middle of a line. The format has neither counts nor a
// closing word, so a cut at a line's end, or within a face's last index, cannot be told.
bool EndsWithinStatement(std::string_view text, bool has_faces);

}  // namespace rasterd
