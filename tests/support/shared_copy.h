#pragma once
#include <string_view>

#include "core/base/buffer.h"

namespace rasterd {

inline SharedBytes SharedCopyOf(std::string_view content) {
  return SharedBytes::Own(Bytes(content.begin(), content.end()));
}

}  // namespace rasterd
