#pragma once
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/error.h"

// Paths here are relative to the tree that is checked.
namespace rasterd {

inline constexpr const char* kGoldensFolder = "goldens";

// A file to render, with the goldens that stand beside it. Either may be absent.
struct Case {
  std::string name;  // "shop/chair" for shop/chair.json; a model keeps its extension
  std::string file;
  std::set<std::string> goldens;  // the images and the record in Folder()
  std::optional<Error> obstacle;  // why it cannot be tried

  // "shop/goldens/chair".
  [[nodiscard]] std::string Folder() const;
};

// A .jsonc file is listed and keeps its goldens, but is not rendered.
bool IsSetAside(const std::string& file);

struct Selection {
  bool models = false;  // in place of JSON files
  std::vector<std::string> filters;
  std::vector<std::string> excludes;
};

// Sorted by name. Goldens that belong to the other kind of check, or to another tool, are left out.
std::vector<Case> FindCases(const std::filesystem::path& root, const Selection& selection);

}  // namespace rasterd
