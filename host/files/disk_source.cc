#include "host/files/disk_source.h"

#include <utility>

#include "core/base/error.h"
#include "core/base/parsing.h"
#include "core/base/paths.h"
#include "host/files/tree.h"

namespace rasterd {
namespace {

// The one character that no path has.
constexpr std::string_view kPathEnd("\0", 1);

}  // namespace

class DiskSource::ModelFiles : public FileSource {
 public:
  ModelFiles(const DiskSource& source, std::string_view folder)
      : source_(source), folder_(folder) {}

  [[nodiscard]] std::optional<SharedBytes> Open(const std::string& path) const override {
    return Ask({Lookup::Kind::kSideFile, folder_, path});
  }

  [[nodiscard]] std::vector<std::string> List() const override { return ListNamed(""); }

  [[nodiscard]] bool IsIndexed() const override { return true; }

  [[nodiscard]] std::vector<std::string> ListNamed(const std::string& name) const override {
    const SharedBytes matches = *Ask({Lookup::Kind::kSearch, folder_, name});
    std::vector<std::string> paths;
    for (std::string_view text = AsText(matches.view); !text.empty();) {
      paths.emplace_back(TakeUntil(text, kPathEnd));
    }
    return paths;
  }

  [[nodiscard]] bool IsModelsOwn(const std::string& path) const override {
    return IsWithin(RealPath(path), RealPath(folder_));
  }

  [[nodiscard]] bool IsOutOfReach(const std::string& path) const override {
    if (!source_.tells_of_files_out_of_reach_) return false;
    const std::string real_path = RealPath(path);
    return !real_path.empty() && !source_.ReachOf(folder_).Permits(real_path);
  }

  [[nodiscard]] std::string MissingHint() const override {
    return "If it is outside the model's folder, name a folder that holds it with --asset-root.";
  }

 private:
  [[nodiscard]] std::optional<SharedBytes> Ask(const Lookup& lookup) const {
    std::optional<DiskFile> answer = source_.Answer(lookup);
    source_.Report(lookup, answer);
    if (!answer) return std::nullopt;
    return std::move(answer->bytes);
  }

  const DiskSource& source_;
  std::string folder_;
};

DiskSource::DiskSource(std::string scene_folder, AssetRoots roots, Observer observer)
    : scene_folder_(std::move(scene_folder)),
      roots_(std::move(roots)),
      observer_(std::move(observer)) {}

void DiskSource::Bind(const std::string& name, std::string path, std::optional<SharedBytes> bytes) {
  bindings_[name] = {std::move(path), std::move(bytes)};
}

std::string DiskSource::PathOf(const std::string& name) const {
  if (const auto bound = bindings_.find(name); bound != bindings_.end()) return bound->second.path;
  return name.starts_with('/') ? name : scene_folder_ + name;
}

SourceFile DiskSource::Open(const std::string& name) const {
  std::string path = PathOf(name);
  std::optional<SharedBytes> bytes;
  if (const auto bound = bindings_.find(name); bound != bindings_.end()) {
    const std::lock_guard lock(mutex_);
    bytes.swap(bound->second.bytes);
  }
  if (!bytes) {
    const Lookup lookup = {Lookup::Kind::kNamedFile, "", name};
    std::optional<DiskFile> answer = Answer(lookup);
    Report(lookup, answer);
    // Trying again throws the reason.
    bytes = answer ? std::move(answer->bytes) : ReadFile(path).bytes;
  }
  // A stream has no folder of its own, so its side files are sought in the working folder.
  if (IsInheritedStream(path)) path = BaseNameOf(path);
  return {path, std::move(*bytes), std::make_shared<ModelFiles>(*this, FolderOf(path))};
}

std::optional<DiskFile> DiskSource::Answer(const Lookup& lookup) const {
  if (lookup.kind == Lookup::Kind::kSearch) {
    Bytes matches;
    for (const std::string& path : ReachOf(lookup.folder).Find(lookup.name)) {
      matches.insert(matches.end(), path.c_str(), path.c_str() + path.size() + kPathEnd.size());
    }
    return DiskFile{SharedBytes::Own(std::move(matches))};
  }
  const bool is_side_file = lookup.kind == Lookup::Kind::kSideFile;
  const std::string path = is_side_file ? RealPath(lookup.name) : PathOf(lookup.name);
  if (is_side_file && !ReachOf(lookup.folder).Permits(path)) return std::nullopt;
  try {
    return ReadFile(path);
  } catch (const Error& error) {
    if (error.kind != ErrorKind::kInvalid) throw;
    return std::nullopt;
  }
}

const Reach& DiskSource::ReachOf(const std::string& folder) const {
  const std::lock_guard lock(mutex_);
  return reaches_.try_emplace(folder, folder, roots_).first->second;
}

void DiskSource::Report(const Lookup& lookup, const std::optional<DiskFile>& answer) const {
  const std::lock_guard lock(mutex_);
  if (observer_) observer_(lookup, answer);
}

}  // namespace rasterd
