#include "host/files/folder_kinds.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/base/text.h"
#include "host/files/tree.h"

namespace rasterd {

bool IsTextureFolder(std::string_view name) {
  // Whole names only, as "Course materials" and "Road maps" hold something else.
  constexpr std::array<std::string_view, 9> kNames = {
      "bitmaps", "map", "maps", "mat", "material", "materials", "mats", "sourceimages", "tex"};
  const std::string lower = LowerCase(name);
  // The stem serves several languages. An FBX's images are unpacked into NAME.fbm.
  return std::ranges::count(kNames, lower) != 0 || lower.find("textur") != std::string::npos ||
         lower.ends_with(".fbm");
}

bool IsHomeFolder(const std::string& folder) {
  static const std::string kHome = [] {
    const char* home = std::getenv("HOME");
    return home != nullptr && *home == '/' ? RealPath(home) : "";
  }();
  constexpr std::array kUsualFolders = {"Desktop", "Documents", "Downloads", "Pictures"};
  const auto holds = [&](const char* name) {
    return access(fmt::format("{}/{}/", folder, name).c_str(), F_OK) == 0;
  };
  return folder == kHome || std::ranges::count_if(kUsualFolders, holds) >= 2;
}

bool IsPersonal(std::string_view file, std::string_view top) {
  for (size_t slash = top == "/" ? 0 : top.size(); slash < file.size();) {
    const size_t end = std::min(file.find('/', slash + 1), file.size());
    const std::string_view entry = file.substr(slash + 1, end - slash - 1);
    const bool is_open = !entry.starts_with('.') && (end == file.size() || IsTextureFolder(entry));
    if (!is_open && IsHomeFolder(std::string(file.substr(0, std::max<size_t>(slash, 1))))) {
      return true;
    }
    slash = end;
  }
  return false;
}

}  // namespace rasterd
