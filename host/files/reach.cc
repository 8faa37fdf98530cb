#include "host/files/reach.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "host/files/errors.h"
#include "host/files/tree.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

// A search near a model enters no further folder once it has seen this many entries.
constexpr size_t kMostNearbyEntries = 50'000;

bool IsTextureName(const fs::path& path) {
  constexpr std::array<std::string_view, 12> kExtensions = {".png", ".jpg",  ".jpeg", ".bmp",
                                                            ".tga", ".webp", ".hdr",  ".ktx2",
                                                            ".dds", ".tif",  ".tiff", ".gif"};
  return std::ranges::count(kExtensions, LowerCase(path.extension().string())) != 0;
}

}  // namespace

TreeIndex::TreeIndex(std::string folder, Extent extent)
    : folder_(std::move(folder)), real_folder_(RealPath(folder_)), extent_(extent) {}

void TreeIndex::Scan() const {
  size_t seen = 0;
  const auto in_subfolder = [](const std::string& path) { return !FolderOf(path).empty(); };
  const bool siblings = extent_ == Extent::kSiblingImages;
  TreeVisitor visitor;
  visitor.file = [&](const std::string& path) {
    if (in_subfolder(path)) ++seen;
    if (siblings && !(in_subfolder(path) && IsTextureName(path))) return;
    paths_by_name_.emplace(LowerCase(BaseNameOf(path)), path);
  };
  visitor.enters = [&](const std::string& path) {
    if (siblings && in_subfolder(path)) return false;
    // Opening a folder costs about as much as listing ten entries.
    seen += 10;
    return extent_ == Extent::kWhole || seen < kMostNearbyEntries;
  };
  if (!real_folder_.empty()) WalkTree(real_folder_, visitor);
}

void TreeIndex::Find(const std::string& name, std::map<std::string, std::string>& found) const {
  std::call_once(scanned_, [this] { Scan(); });
  const auto [first, last] = name.empty() ? std::pair(paths_by_name_.begin(), paths_by_name_.end())
                                          : paths_by_name_.equal_range(name);
  for (auto entry = first; entry != last; ++entry) {
    const std::string real_path = fs::path(real_folder_) / entry->second;
    const std::string path = (fs::path(folder_) / entry->second).lexically_normal();
    // ".." after a link does not lead where the text says.
    const bool misleads = folder_.ends_with("../") && RealPath(path) != RealPath(real_path);
    found.try_emplace(real_path, misleads ? real_path : path);
  }
}

AssetRoots OpenAssetRoots(const std::vector<std::string>& folders) {
  AssetRoots roots;
  for (const std::string& folder : folders) {
    if (!fs::is_directory(fs::canonical(folder))) throw FileError("search", folder, ENOTDIR);
    roots.push_back(std::make_shared<TreeIndex>(folder + "/", TreeIndex::Extent::kWhole));
  }
  return roots;
}

Reach::Reach(const std::string& folder, AssetRoots roots)
    : roots_(std::move(roots)),
      own_(folder, TreeIndex::Extent::kNearest),
      siblings_(folder + "../", TreeIndex::Extent::kSiblingImages) {}

bool Reach::IsInRoot(const std::string& real_path) const {
  return std::ranges::any_of(
      roots_, [&](const auto& root) { return IsWithin(real_path, root->RealFolder()); });
}

bool Reach::Permits(const std::string& real_path) const {
  const fs::path folder = fs::path(real_path).parent_path();
  for (fs::path above = folder;
       above.has_relative_path() && !IsWithin(own_.RealFolder(), above.native());
       above = above.parent_path()) {
    if (std::error_code denied; fs::exists(above / kThumbsStateFolder, denied)) return false;
  }
  // One level deeper too, as in Gazebo's ../materials/textures/.
  const bool in_sibling = folder.parent_path() == siblings_.RealFolder() ||
                          folder.parent_path().parent_path() == siblings_.RealFolder();
  return IsWithin(real_path, own_.RealFolder()) || IsInRoot(real_path) ||
         (IsTextureName(real_path) && in_sibling);
}

std::vector<std::string> Reach::Find(const std::string& name) const {
  std::map<std::string, std::string> found;
  for (const TreeIndex* near : {&own_, &siblings_}) {
    if (!IsInRoot(near->RealFolder())) near->Find(name, found);
  }
  for (const auto& root : roots_) root->Find(name, found);
  std::vector<std::string> paths;
  paths.reserve(found.size());
  for (auto& [real_path, path] : found) paths.push_back(std::move(path));
  std::ranges::sort(paths);
  return paths;
}

}  // namespace rasterd
