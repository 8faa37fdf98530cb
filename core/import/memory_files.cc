#include "core/import/memory_files.h"

#include <algorithm>

#include "core/base/paths.h"

namespace rasterd {

bool MemoryFiles::Add(std::string_view path, const SharedBytes& bytes) {
  const auto [entry, added] = files_.try_emplace(NormalPath(path), bytes);
  return added || std::ranges::equal(entry->second.view, bytes.view);
}

std::optional<SharedBytes> MemoryFiles::Open(const std::string& path) const {
  const auto entry = files_.find(NormalPath(path));
  if (entry == files_.end()) return std::nullopt;
  return entry->second;
}

std::vector<std::string> MemoryFiles::List() const {
  std::vector<std::string> paths;
  paths.reserve(files_.size());
  for (const auto& [path, bytes] : files_) paths.push_back(path);
  return paths;
}

}  // namespace rasterd
