#include "host/files/reach.h"

#include <algorithm>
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
  const std::string extension = LowerCase(path.extension().string());
  return std::ranges::count(kImageExtensions, extension) != 0 || extension == ".hdr" ||
         extension == ".ktx2";
}

}  // namespace

TreeIndex::TreeIndex(std::string folder, Extent extent)
    : folder_(std::move(folder)), real_folder_(RealPath(folder_)), extent_(extent) {}

TreeIndex::TreeIndex(Beside beside)
    : folder_(beside.own.folder_ + "../"),
      real_folder_(fs::path(beside.own.real_folder_).parent_path()),
      extent_(Extent::kSiblingImages),
      is_above_models_(BaseNameOf(beside.own.real_folder_) == "models") {}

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

NameIndex TreeIndex::Scan() const {
  const WorkScope uncounted({CurrentLimits().stop});
  NameIndex paths;
  size_t seen = 0;
  const auto in_subfolder = [](const std::string& path) { return !FolderOf(path).empty(); };
  const bool siblings = extent_ == Extent::kSiblingImages;
  fs::path parent;
  bool is_in_home = false;
  TreeVisitor visitor;
  visitor.file = [&](const std::string& path) {
    if (in_subfolder(path)) ++seen;
    if (siblings && !(in_subfolder(path) && IsTextureName(path))) return;
    paths.Add(path);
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
  const NameIndex& paths = *paths_by_name_;
  lock.unlock();
  for (const std::string& entry : paths.Find(name)) {
    const std::string real_path = fs::path(real_folder_) / entry;
    const std::string path = (fs::path(folder_) / entry).lexically_normal();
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
  const AssetRoots roots = OpenAssetRoots(folders);
  for (size_t i = 0; i < roots.size(); ++i) {
    const fs::path given = fs::absolute(folders[i]) / "";
    const bool is_linked = given.lexically_normal() != fs::path(roots[i]->RealFolder()) / "";
    folders_.push_back({is_linked ? given.native() : roots[i]->RealFolder(), is_linked});
  }
}

AssetRoots LiveRoots::Current() const {
  std::vector<std::string> real_folders;
  for (const auto& [path, is_linked] : folders_) {
    std::string real = is_linked ? RealPath(path) : path;
    if (!real.empty()) real_folders.push_back(std::move(real));
  }
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now < expiry_ && std::ranges::equal(roots_, real_folders, {}, &TreeIndex::RealFolder)) {
    return roots_;
  }
  AssetRoots renewed;
  for (const std::string& folder : real_folders) {
    auto root = std::make_shared<TreeIndex>(folder + "/", TreeIndex::Extent::kWhole);
    // One that is gone, or has become a link to somewhere else, holds nothing for now.
    if (root->RealFolder() == folder) renewed.push_back(std::move(root));
  }
  roots_ = std::move(renewed);
  expiry_ = now + std::chrono::seconds(10);
  return roots_;
}

Reach::Reach(const std::string& folder, AssetRoots roots, Bounds bounds)
    : roots_(std::move(roots)) {
  if (bounds == Bounds::kRoots) {
    if (!folder.empty()) real_folder_ = RealPath(folder);
    return;
  }
  real_folder_ = own_.emplace(folder, TreeIndex::Extent::kNearest).RealFolder();
  siblings_.emplace(TreeIndex::Beside{*own_});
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
