#pragma once
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "server/check/comparison.h"

namespace rasterd {

// Whether the name ends as a picture's or an array's does.
bool IsImageName(const std::string& path);

struct FileComparison {
  std::string name;                      // relative to both folders
  std::optional<Comparison> comparison;  // none if one side lacks it, or it cannot be read
  std::string status;                    // match, differs, only_in_a, only_in_b or unreadable
  std::string message;
};

// Pairs the images of two trees by their paths, and gives them sorted. With `diff_folder`, each
// mismatch leaves NAME.diff.png there, and each other image takes an earlier one away. Throws
// Error.
std::vector<FileComparison> CompareFolders(const std::array<std::string, 2>& folders,
                                           const Rules& rules,
                                           const std::optional<std::filesystem::path>& diff_folder);

}  // namespace rasterd
