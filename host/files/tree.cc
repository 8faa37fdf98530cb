#include "host/files/tree.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <set>

#include "core/base/text.h"
#include "host/files/errors.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

bool IsLeftOut(const std::string& name) {
  constexpr std::array<std::string_view, 8> kSystemFolders = {
      "$recycle.bin", "recycler", "#recycle",   "@recycle",
      "@eadir",       "__macosx", "lost+found", "system volume information"};
  return name.starts_with('.') || std::ranges::count(kSystemFolders, LowerCase(name)) != 0;
}

enum class EntryKind { kFile, kFolder, kLinkToFolder };

std::map<std::string, EntryKind> ListFolder(const fs::path& folder, std::error_code& failure) {
  std::map<std::string, EntryKind> entries;
  for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    std::error_code dangling;
    EntryKind& kind = entries[entry->path().filename()] = EntryKind::kFile;
    if (entry->is_directory(dangling)) {
      kind = entry->is_symlink(dangling) ? EntryKind::kLinkToFolder : EntryKind::kFolder;
    }
  }
  return entries;
}

}  // namespace

void WalkTree(const fs::path& root, const TreeVisitor& visitor) {
  std::deque<std::string> folders = {""};
  // These come last, so that a folder goes by its own name where it has one in the tree.
  std::deque<std::string> links;
  std::set<std::pair<dev_t, ino_t>> visited;
  while (!folders.empty() || !links.empty()) {
    std::deque<std::string>& queue = folders.empty() ? links : folders;
    const std::string folder = std::move(queue.front());
    queue.pop_front();
    if (!folder.empty() && visitor.enters && !visitor.enters(folder)) continue;
    struct stat status = {};
    if (visitor.follows_links && stat((root / folder).c_str(), &status) == 0 &&
        !visited.emplace(status.st_dev, status.st_ino).second) {
      continue;
    }

    std::error_code failure;
    const auto entries = ListFolder(root / folder, failure);
    if (failure && visitor.unreadable) visitor.unreadable(folder, failure);
    if (!folder.empty() && entries.contains(std::string(kThumbsStateFolder))) continue;
    const std::string prefix = folder.empty() ? "" : folder + "/";
    for (const auto& [name, kind] : entries) {
      if (IsLeftOut(name)) continue;
      if (kind == EntryKind::kFile) {
        visitor.file(prefix + name);
      } else if (kind == EntryKind::kFolder) {
        folders.push_back(prefix + name);
      } else if (visitor.follows_links) {
        links.push_back(prefix + name);
      }
    }
  }
}

std::string RealPath(const std::string& path) {
  std::error_code absent;
  return fs::canonical(path.empty() ? "." : path, absent);
}

fs::path RealFolder(const std::string& path) {
  fs::path folder = RealPath(path);
  if (folder.empty()) throw FileError("read", path);
  if (!fs::is_directory(folder)) throw FileError("search", path, ENOTDIR);
  return folder;
}

fs::path PlannedFolder(const fs::path& path) {
  // Appending a name and taking it off again drops a final slash.
  return fs::weakly_canonical(fs::absolute(path) / "_").parent_path();
}

bool DeleteBelow(const fs::path& root, const std::string& file) {
  if (unlink((root / file).c_str()) != 0) return false;
  fs::path folder = fs::path(file).parent_path();
  while (!folder.empty() && rmdir((root / folder).c_str()) == 0) folder = folder.parent_path();
  return true;
}

bool IsWithin(std::string_view path, std::string_view folder) {
  if (folder.empty() || !path.starts_with(folder)) return false;
  return folder == "/" || path.size() == folder.size() || path[folder.size()] == '/';
}

}  // namespace rasterd
