#pragma once
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/base/buffer.h"
#include "host/files/reach.h"

namespace rasterd {

// One question that a render put to the asset root, with a stamp of its answer.
struct RootLookup {
  enum class Kind { kFile, kSearch };

  Kind kind = Kind::kFile;
  std::string name;
  std::string stamp;  // empty if nothing was found

  auto operator<=>(const RootLookup&) const = default;  // NOLINT(modernize-use-nullptr): clang 14
};

// The folders of --asset-root, whose files may change at any time. Paths are relative to them, and
// no link leads out. Thread-safe.
class AssetRoot {
 public:
  // Throws an Error if one is no folder.
  explicit AssetRoot(const std::vector<std::string>& folders);

  [[nodiscard]] bool IsEmpty() const { return folders_.empty(); }

  // Both fill in the lookup's stamp. `reserve` hears the file's size before it is read.
  std::optional<SharedBytes> Read(RootLookup& lookup,
                                  const std::function<void(uint64_t bytes)>& reserve) const;
  // The sorted paths with this lower-case base name.
  std::vector<std::string> Search(RootLookup& lookup) const;

  // Whether the same question still gets the same answer.
  [[nodiscard]] bool StillHolds(const RootLookup& lookup) const;

 private:
  struct OpenFile;
  [[nodiscard]] OpenFile Open(const std::string& path) const;

  std::vector<std::string> folders_;  // real paths
  mutable std::mutex mutex_;
  mutable AssetRoots indexes_;
  mutable std::chrono::steady_clock::time_point indexes_expire_;
};

}  // namespace rasterd
