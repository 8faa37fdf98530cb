#include "host/files/asset_root.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "core/base/descriptor.h"
#include "core/import/limits.h"
#include "host/files/errors.h"
#include "host/files/tree.h"

namespace rasterd {
namespace {

constexpr std::chrono::seconds kIndexLife(10);

}  // namespace

struct AssetRoot::OpenFile {
  Descriptor descriptor{-1};
  uint64_t bytes = 0;
  std::string stamp;
};

AssetRoot::AssetRoot(const std::vector<std::string>& folders) {
  for (const auto& root : OpenAssetRoots(folders)) folders_.push_back(root->RealFolder());
}

AssetRoot::OpenFile AssetRoot::Open(const std::string& path) const {
  if (path.find('\0') != std::string::npos) return {};
  for (const std::string& folder : folders_) {
    // What was opened is judged, not its name, so swapping a link meanwhile gains nothing. O_PATH
    // does not touch the file.
    const Descriptor place(
        open((std::filesystem::path(folder) / path).c_str(), O_PATH | O_CLOEXEC));
    struct stat status = {};
    if (fstat(place.Number(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    const std::string handle = fmt::format("/proc/self/fd/{}", place.Number());
    const std::string real_path = RealPath(handle);
    const auto holds = [&](const std::string& root) { return IsWithin(real_path, root); };
    if (std::ranges::none_of(folders_, holds)) continue;
    Descriptor file(open(handle.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.IsOpen()) continue;
    return {std::move(file), static_cast<uint64_t>(status.st_size),
            fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                        status.st_ctim.tv_nsec)};
  }
  return {};
}

std::optional<SharedBytes> AssetRoot::Read(RootLookup& lookup,
                                           const std::function<void(uint64_t)>& reserve) const {
  const OpenFile file = Open(lookup.name);
  lookup.stamp = file.stamp;
  if (!file.descriptor.IsOpen()) return std::nullopt;
  CheckLimit(file.bytes, kModelFileBytes);
  reserve(file.bytes);
  // Not mapped: a file that shrank would end the whole service with SIGBUS.
  Bytes bytes(file.bytes);
  const ssize_t count = ReadAll(file.descriptor.Number(), bytes);
  if (count < 0) throw FileError("read", lookup.name);
  bytes.resize(count);
  return SharedBytes::Own(std::move(bytes));
}

std::vector<std::string> AssetRoot::Search(RootLookup& lookup) const {
  std::unique_lock lock(mutex_);
  if (const auto now = std::chrono::steady_clock::now(); now >= indexes_expire_) {
    indexes_.clear();
    for (const std::string& folder : folders_) {
      indexes_.push_back(std::make_shared<TreeIndex>(folder + "/", TreeIndex::Extent::kWhole));
    }
    indexes_expire_ = now + kIndexLife;
  }
  const AssetRoots indexes = indexes_;
  lock.unlock();

  std::vector<std::string> paths;
  for (const auto& index : indexes) {
    std::map<std::string, std::string> found;
    index->Find(lookup.name, found);
    for (const auto& [real_path, path] : found) {
      paths.push_back(std::filesystem::path(real_path).lexically_relative(index->RealFolder()));
    }
  }
  std::ranges::sort(paths);
  lookup.stamp.clear();
  for (const std::string& path : paths) lookup.stamp.append(path).push_back('\0');
  return paths;
}

bool AssetRoot::StillHolds(const RootLookup& lookup) const {
  if (lookup.kind == RootLookup::Kind::kFile) return Open(lookup.name).stamp == lookup.stamp;
  RootLookup again = lookup;
  Search(again);
  return again == lookup;
}

}  // namespace rasterd
