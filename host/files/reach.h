#pragma once
#include <chrono>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/import/file_names.h"

namespace rasterd {

// The files of a tree by name. It is scanned when first asked. Thread-safe.
class TreeIndex {
 public:
  enum class Extent {
    kWhole,          // a tree that the user opened to every model
    kLibrary,        // the tree of a batch, without what is personal in a home folder
    kNearest,        // likewise for a model's folder, and the scan stops in time
    kSiblingImages,  // only the images in its texture folders
  };

  // `folder` is empty or ends with a slash.
  TreeIndex(std::string folder, Extent extent);
  // The images in the texture folders beside that of `own`.
  struct Beside {
    const TreeIndex& own;
  };
  explicit TreeIndex(Beside beside);
  ~TreeIndex();

  [[nodiscard]] const std::string& RealFolder() const { return real_folder_; }
  // Whether a file with this real path belongs to it.
  [[nodiscard]] bool Holds(std::string_view real_path) const;
  // Adds the files with this name key, or all if it is empty, to a map from real paths
  // to paths that start with `folder`.
  void Find(const std::string& name, std::map<std::string, std::string>& found) const;

 private:
  [[nodiscard]] bool IsForTextures(std::string_view subfolder) const;
  [[nodiscard]] NameIndex Scan() const;

  std::string folder_;
  std::string real_folder_;
  Extent extent_;
  bool is_above_models_ = false;  // of siblings: the model's own folder is named "models"
  mutable std::mutex mutex_;
  mutable std::optional<NameIndex> paths_by_name_;
};

// Trees that any model may read: --asset-root, and the library of a batch.
using AssetRoots = std::vector<std::shared_ptr<const TreeIndex>>;

// Throws an Error if one is no folder.
AssetRoots OpenAssetRoots(const std::vector<std::string>& folders);

// The position of the first that holds this real path, or their number.
size_t RootOf(const AssetRoots& roots, std::string_view real_path);

// The roots of a process that runs for long, in which files come and go. Thread-safe.
class LiveRoots {
 public:
  // Throws an Error if one is no folder.
  explicit LiveRoots(const std::vector<std::string>& folders);

  [[nodiscard]] bool IsEmpty() const { return folders_.empty(); }
  // By their real paths, with indexes that are at most ten seconds old.
  [[nodiscard]] AssetRoots Current() const;

 private:
  struct Folder {
    std::string path;  // absolute
    bool is_linked;    // the user named it through a link, which may come to lead elsewhere
  };

  std::vector<Folder> folders_;
  mutable std::mutex mutex_;
  mutable AssetRoots roots_;
  mutable std::chrono::steady_clock::time_point expiry_;
};

// What the paths inside a model may reach: its folder's tree, the asset roots, and images in a
// texture folder beside its own. Links are resolved first, so none leads out. Thumbnails are never
// in reach, lest a batch take its output for input. Thread-safe.
class Reach {
 public:
  enum class Bounds { kRootsAndNearby, kRoots };

  // `folder` is the model's: empty, or ending with a slash. Within kRoots, empty stands for none.
  Reach(const std::string& folder, AssetRoots roots, Bounds bounds);

  [[nodiscard]] bool Permits(const std::string& real_path) const;
  // Whether it lies in the tree of the model's folder.
  [[nodiscard]] bool IsOwn(const std::string& real_path) const;
  // The sorted paths with this name key, or all if it is empty.
  [[nodiscard]] std::vector<std::string> Find(const std::string& name) const;

 private:
  [[nodiscard]] bool IsInRoot(const std::string& real_path) const;

  AssetRoots roots_;
  std::string real_folder_;       // empty if the model has none
  std::optional<TreeIndex> own_;  // these two only for kRootsAndNearby
  std::optional<TreeIndex> siblings_;
};

}  // namespace rasterd
