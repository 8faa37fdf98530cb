#pragma once
#include <string>
#include <string_view>

#include "core/base/text.h"

namespace rasterd {

// For a message: what stands where a number should. `word` lies in `text`, even if it is empty.
inline std::string FoundInstead(std::string_view text, std::string_view word) {
  if (!word.empty()) return "it has " + Quote(word);
  return word.data() == text.data() + text.size() ? "the file ends: it is truncated"
                                                  : "the line ends";
}

}  // namespace rasterd
