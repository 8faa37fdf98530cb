#pragma once
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"

namespace rasterd {

// "<asset-root 1>/" for the first.
std::string MarkOfRoot(size_t index);

// Reports and records are published and moved, so they must not tell where anything lies on this
// machine. This stands marks in for the folders of a run. All paths given to it are real.
class FolderNames {
 public:
  FolderNames(const std::string& library, const std::vector<std::string>& asset_roots);

  // `mark` is such as "<output>/". A folder keeps its first mark.
  void Add(const std::string& folder, const std::string& mark);

  // A message in which each path of this machine is relative to the library, starts with a mark, or
  // has "..." for its folders.
  [[nodiscard]] std::string Shown(std::string_view message) const;
  [[nodiscard]] Warnings Shown(const Warnings& warnings) const;

  // The path with a mark for its start, if one fits, and back.
  [[nodiscard]] std::string Marked(const std::string& path) const;
  [[nodiscard]] std::string Unmarked(const std::string& path) const;

 private:
  // Takes the folders off the absolute path with which `text` starts, and returns what stands for
  // them.
  [[nodiscard]] std::string_view TakeFolders(std::string_view& text) const;

  // By folders that end with a slash. One comes before those that hold it.
  std::map<std::string, std::string, std::greater<>> marks_;
};

}  // namespace rasterd
