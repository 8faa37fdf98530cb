#include "server/system/globs.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "core/base/paths.h"

namespace rasterd {

Globs::Globs(std::vector<std::string> patterns) : patterns_(std::move(patterns)) {
  // As shells complete a folder's name: "./old/".
  for (std::string& pattern : patterns_) {
    if (pattern.starts_with("./")) pattern.erase(0, 2);
    if (pattern.ends_with('/')) pattern.pop_back();
  }
}

bool Globs::Match(const std::string& path) const {
  const std::array forms = {path, "/" + path, std::string(BaseNameOf(path))};
  return std::ranges::any_of(patterns_, [&](const std::string& pattern) {
    return std::ranges::any_of(forms, [&](const std::string& form) {
      return fnmatch(pattern.c_str(), form.c_str(), FNM_CASEFOLD) == 0;
    });
  });
}

}  // namespace rasterd
