#include "core/base/paths.h"

#include <algorithm>
#include <filesystem>

namespace rasterd {

std::string NormalPath(std::string_view path) {
  std::string slashed(path);
  std::ranges::replace(slashed, '\\', '/');
  return std::filesystem::path(slashed).lexically_normal().string();
}

}  // namespace rasterd
