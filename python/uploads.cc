#include "python/uploads.h"

#include <algorithm>
#include <mutex>
#include <tuple>

#include "core/import/import.h"
#include "host/files/disk_source.h"

namespace rasterd {

bool Searches::FindTheSame(const AssetRoots& roots) const {
  const DiskSource disk(DiskSource::Reader::kOwner, "", roots);
  return std::ranges::all_of(matches, [&](const auto& known) {
    const std::optional<Answer> answer = disk.Find(known.first);
    return answer && answer->Matches() == known.second;
  });
}

ModelFiles FindModelFiles(const std::string& name, const AssetRoots& roots) {
  ModelFiles files = {{SplitModelReference(name).path}};
  std::mutex mutex;
  const auto note = [&](const Lookup& lookup, const std::optional<Answer>& answer) {
    const std::lock_guard lock(mutex);
    if (lookup.kind == Lookup::Kind::kSearch && answer)
      files.searches.matches[lookup] = answer->Matches();
    if (lookup.kind != Lookup::Kind::kSideFile) return;
    std::vector<std::string>& list = answer ? files.found : files.missing;
    if (std::ranges::count(list, lookup.name) == 0) list.push_back(lookup.name);
  };
  const DiskSource disk(DiskSource::Reader::kOwner, "", roots, note, DiskSource::Holding::kCopied);
  std::ignore = disk.LoadModel(name);
  return files;
}

}  // namespace rasterd
