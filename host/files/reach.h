#pragma once
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace rasterd {

// The files of a tree by name. It is scanned when first asked. Thread-safe.
class TreeIndex {
 public:
  enum class Extent {
    kWhole,          // a tree that the user named
    kNearest,        // a model's folder, which may be a home folder: the scan stops in time
    kSiblingImages,  // likewise, and only the images exactly one folder down
  };

  // `folder` is empty or ends with a slash.
  TreeIndex(std::string folder, Extent extent);

  [[nodiscard]] const std::string& RealFolder() const { return real_folder_; }
  // Adds the files with this lower-case base name, or all if it is empty, to a map from real paths
  // to paths that start with `folder`.
  void Find(const std::string& name, std::map<std::string, std::string>& found) const;

 private:
  void Scan() const;

  std::string folder_;
  std::string real_folder_;
  Extent extent_;
  mutable std::once_flag scanned_;
  mutable std::multimap<std::string, std::string> paths_by_name_;
};

// Trees that every model may read: --asset-root, and the library of a batch.
using AssetRoots = std::vector<std::shared_ptr<const TreeIndex>>;

// Throws an Error if one is no folder.
AssetRoots OpenAssetRoots(const std::vector<std::string>& folders);

// What the paths inside a model may reach: its folder's tree, the asset roots, and images in a
// sibling folder. Links are resolved first, so none leads out. Thumbnails are never in reach, lest
// a batch take its output for input. Thread-safe.
class Reach {
 public:
  // `folder` is the model's: empty, or ending with a slash.
  Reach(const std::string& folder, AssetRoots roots);

  [[nodiscard]] bool Permits(const std::string& real_path) const;
  // The sorted paths with this lower-case base name, or all if it is empty.
  [[nodiscard]] std::vector<std::string> Find(const std::string& name) const;

 private:
  [[nodiscard]] bool IsInRoot(const std::string& real_path) const;

  AssetRoots roots_;
  TreeIndex own_;
  TreeIndex siblings_;
};

}  // namespace rasterd
