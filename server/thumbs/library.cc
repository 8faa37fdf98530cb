#include "server/thumbs/library.h"

#include <algorithm>

#include "core/import/import.h"
#include "core/import/unsupported.h"
#include "host/files/errors.h"
#include "host/files/tree.h"
#include "server/system/globs.h"

namespace rasterd {
namespace fs = std::filesystem;

std::vector<LibraryEntry> ScanLibrary(const fs::path& root,
                                      const std::vector<std::string>& excludes) {
  const Globs excluded(excludes);
  const auto is_wanted = [&](const std::string& path) { return !excluded.Match(path); };

  std::vector<LibraryEntry> entries;
  TreeVisitor visitor;
  visitor.follows_links = true;
  visitor.enters = is_wanted;
  visitor.file = [&](const std::string& path) {
    if (!is_wanted(path)) return;
    LibraryEntry entry = {path};
    if (FormatOfName(path) == nullptr) {
      entry.obstacle = Unsupported(path);
      if (!entry.obstacle) return;
    }
    std::error_code unknown;
    const uintmax_t bytes = fs::file_size(root / path, unknown);
    entry.bytes = unknown ? 0 : bytes;
    entries.push_back(std::move(entry));
  };
  visitor.unreadable = [&](const std::string& path, std::error_code reason) {
    if (path.empty()) throw FileError("read", fs::absolute(root).string(), reason.value());
    entries.push_back({path + "/", 0, FileError("read the folder", path, reason.value())});
  };
  WalkTree(root, visitor);
  std::ranges::sort(entries, {}, &LibraryEntry::path);
  return entries;
}

}  // namespace rasterd
