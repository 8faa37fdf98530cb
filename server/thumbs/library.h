#pragma once
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"

namespace rasterd {

struct LibraryEntry {
  std::string path;  // relative to the library
  uint64_t bytes = 0;
  // Why it is not to be tried: a kind of 3D file that no reader takes, or an unreadable folder.
  std::optional<Error> obstacle;
};

// The 3D files of a tree, known by their extensions and sorted by path. A glob in `excludes` leaves
// out a file or folder whose name or relative path it matches, in any letter case.
std::vector<LibraryEntry> ScanLibrary(const std::filesystem::path& root,
                                      const std::vector<std::string>& excludes);

}  // namespace rasterd
