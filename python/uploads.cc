#include "python/uploads.h"

#include <algorithm>
#include <tuple>

#include "core/import/import.h"
#include "host/files/disk_source.h"

namespace rasterd {

ModelFiles FindModelFiles(const std::string& name, const AssetRoots& roots) {
  ModelFiles files = {{SplitModelReference(name).path}};
  const auto note = [&](const Lookup& lookup, const std::optional<Answer>& answer) {
    if (lookup.kind != Lookup::Kind::kSideFile) return;
    std::vector<std::string>& list = answer ? files.found : files.missing;
    if (std::ranges::count(list, lookup.name) == 0) list.push_back(lookup.name);
  };
  const DiskSource disk(DiskSource::Reader::kOwner, "", roots, note, DiskSource::Holding::kCopied);
  std::ignore = disk.LoadModel(name);
  return files;
}

}  // namespace rasterd
