#pragma once
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "core/base/buffer.h"

namespace rasterd {

// The folder that `rasterd render` writes into. A file there is rasterd's only while it has the
// digest that the folder's manifest lists. Any other is the user's, and is never touched.
class OutputFolder {
 public:
  // Throws a usage Error if the folder's manifest.json is not rasterd's.
  explicit OutputFolder(std::filesystem::path path);

  [[nodiscard]] std::filesystem::path ManifestPath() const { return path_ / "manifest.json"; }

  // Returns where the output goes. Throws a usage Error if that would lose a file of the user's.
  std::filesystem::path Claim(const std::string& name, ByteView bytes);

  // Deletes the earlier outputs that were not claimed, and returns their number.
  size_t RemoveStale(const std::function<bool(const std::filesystem::path&)>& must_stay);

 private:
  std::filesystem::path path_;
  std::map<std::string, std::string> unclaimed_;  // the SHA-256 of each earlier output, by name
};

}  // namespace rasterd
