#include "host/files/reach.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/base/work_limits.h"
#include "host/files/errors.h"
#include "host/files/folder_kinds.h"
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
    : folder_(std::move(folder)),
      real_folder_(RealPath(folder_)),
      extent_(extent),
      is_above_models_(extent == Extent::kSiblingImages &&
                       BaseNameOf(RealPath(folder_.substr(0, folder_.rfind("../")))) == "models") {}

// A KMZ unpacks into models/, and images/ or files/. Anywhere else, those may hold anything.
bool TreeIndex::IsForTextures(std::string_view subfolder) const {
  const bool is_of_kmz = is_above_models_ && (subfolder == "images" || subfolder == "files");
  return IsTextureFolder(subfolder) || (is_of_kmz && !IsHomeFolder(real_folder_));
}

bool TreeIndex::Holds(std::string_view real_path) const {
  if (!IsWithin(real_path, real_folder_)) return false;
  if (extent_ != Extent::kSiblingImages) {
    return extent_ == Extent::kWhole || !IsPersonal(real_path, real_folder_);
  }
  const fs::path path = fs::path(real_path).lexically_relative(real_folder_);
  // One level deeper too, as in Gazebo's ../materials/textures/.
  const auto depth = std::distance(path.begin(), path.end());
  return (depth == 2 || depth == 3) && IsTextureName(path) && IsForTextures(path.begin()->native());
}

// An index may serve many renders, so none of them pays for it, or gains from its end.
TreeIndex::~TreeIndex() {
  const WorkScope uncounted({});
  paths_by_name_.reset();
}

TreeIndex::Paths TreeIndex::Scan() const {
  const WorkScope uncounted({CurrentLimits().stop});
  Paths paths;
  size_t seen = 0;
  const auto in_subfolder = [](const std::string& path) { return !FolderOf(path).empty(); };
  const bool siblings = extent_ == Extent::kSiblingImages;
  fs::path parent;
  bool is_in_home = false;
  TreeVisitor visitor;
  visitor.file = [&](const std::string& path) {
    if (in_subfolder(path)) ++seen;
    if (siblings && !(in_subfolder(path) && IsTextureName(path))) return;
    paths.emplace(LowerCase(BaseNameOf(path)), path);
  };
  visitor.enters = [&](const std::string& path) {
    ThrowIfStopped();
    if (siblings && (in_subfolder(path) || !IsForTextures(path))) return false;
    if (!siblings && extent_ != Extent::kWhole && !IsTextureFolder(BaseNameOf(path))) {
      // The folders within one folder come in a row.
      if (const fs::path above = (fs::path(real_folder_) / path).parent_path(); above != parent) {
        parent = above;
        is_in_home = IsHomeFolder(parent);
      }
      if (is_in_home) return false;
    }
    // Opening a folder costs about as much as listing ten entries.
    seen += 10;
    return extent_ == Extent::kWhole || extent_ == Extent::kLibrary || seen < kMostNearbyEntries;
  };
  if (!real_folder_.empty()) WalkTree(real_folder_, visitor);
  return paths;
}

void TreeIndex::Find(const std::string& name, std::map<std::string, std::string>& found) const {
  std::unique_lock lock(mutex_);
  if (!paths_by_name_) paths_by_name_ = Scan();
  const Paths& paths = *paths_by_name_;
  lock.unlock();
  const auto [first, last] =
      name.empty() ? std::pair(paths.begin(), paths.end()) : paths.equal_range(name);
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

size_t RootOf(const AssetRoots& roots, std::string_view real_path) {
  const auto holds = [&](const auto& root) { return root->Holds(real_path); };
  return std::ranges::find_if(roots, holds) - roots.begin();
}

LiveRoots::LiveRoots(const std::vector<std::string>& folders) {
  for (const auto& root : OpenAssetRoots(folders)) real_folders_.push_back(root->RealFolder());
}

AssetRoots LiveRoots::Current() const {
  const std::lock_guard lock(mutex_);
  if (const auto now = std::chrono::steady_clock::now(); now >= expiry_) {
    AssetRoots renewed;
    for (const std::string& folder : real_folders_) {
      auto root = std::make_shared<TreeIndex>(folder + "/", TreeIndex::Extent::kWhole);
      // One that is gone, or has become a link to somewhere else, holds nothing for now.
      if (root->RealFolder() == folder) renewed.push_back(std::move(root));
    }
    roots_ = std::move(renewed);
    expiry_ = now + std::chrono::seconds(roots_.size() == real_folders_.size() ? 10 : 0);
  }
  return roots_;
}

Reach::Reach(const std::string& folder, AssetRoots roots, Bounds bounds)
    : roots_(std::move(roots)) {
  if (bounds == Bounds::kRoots) {
    if (!folder.empty()) real_folder_ = RealPath(folder);
    return;
  }
  real_folder_ = own_.emplace(folder, TreeIndex::Extent::kNearest).RealFolder();
  siblings_.emplace(folder + "../", TreeIndex::Extent::kSiblingImages);
}

bool Reach::IsInRoot(const std::string& real_path) const {
  return RootOf(roots_, real_path) < roots_.size();
}

bool Reach::IsOwn(const std::string& real_path) const {
  return !real_folder_.empty() && IsWithin(real_path, real_folder_);
}

bool Reach::Permits(const std::string& real_path) const {
  const fs::path folder = fs::path(real_path).parent_path();
  for (fs::path above = folder;
       above.has_relative_path() && !IsWithin(real_folder_, above.native());
       above = above.parent_path()) {
    if (std::error_code denied; fs::exists(above / kThumbsStateFolder, denied)) return false;
  }
  return IsInRoot(real_path) || (own_ && (own_->Holds(real_path) || siblings_->Holds(real_path)));
}

std::vector<std::string> Reach::Find(const std::string& name) const {
  std::map<std::string, std::string> found;
  for (const std::optional<TreeIndex>* near : {&own_, &siblings_}) {
    // A root that holds a folder's files lists them itself.
    if (*near && !IsInRoot(fs::path((*near)->RealFolder()) / "file")) (*near)->Find(name, found);
  }
  for (const auto& root : roots_) root->Find(name, found);
  std::vector<std::string> paths;
  paths.reserve(found.size());
  for (auto& [real_path, path] : found) paths.push_back(std::move(path));
  std::ranges::sort(paths);
  return paths;
}

}  // namespace rasterd
