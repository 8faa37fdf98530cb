#include "host/files/disk_source.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/paths.h"
#include "host/files/errors.h"
#include "host/files/folder_names.h"
#include "host/files/read_file.h"
#include "host/files/stamped_file.h"
#include "host/files/tree.h"
#include "host/memory/borrow.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

// A regular file, by a handle that does not touch it. What was opened is judged, not its name, so
// swapping a link meanwhile gains nothing.
struct Handle {
  static std::optional<Handle> Of(const std::string& path) {
    if (path.find('\0') != std::string::npos) return std::nullopt;
    Handle handle = {Descriptor(open(path.c_str(), O_PATH | O_CLOEXEC))};
    if (fstat(handle.place.Number(), &handle.status) != 0 || !S_ISREG(handle.status.st_mode)) {
      return std::nullopt;
    }
    std::error_code gone;
    handle.real_path = fs::read_symlink(handle.Path(), gone);
    return handle;
  }

  [[nodiscard]] Descriptor Open() const {
    return Descriptor(open(Path().c_str(), O_RDONLY | O_CLOEXEC));
  }

  [[nodiscard]] DiskFile Map(const std::string& name) const {
    const Descriptor file = Open();
    if (!file.IsOpen()) throw FileError("read", name);
    return ReadOpenFile(file.Number(), real_path, name);
  }

  [[nodiscard]] std::string Path() const { return fmt::format("/proc/self/fd/{}", place.Number()); }

  Descriptor place;
  struct stat status = {};
  std::string real_path;
};

std::optional<Answer> Copy(const Handle& handle, const std::string& name) {
  Descriptor file = handle.Open();
  if (!file.IsOpen()) return std::nullopt;
  return StampedFile(std::move(file), name);
}

}  // namespace

DiskSource::DiskSource(Reader reader, std::string scene_folder, AssetRoots roots,
                       LookupObserver observer, Holding holding)
    : reader_(reader),
      holding_(reader == Reader::kClient ? Holding::kCopied : holding),
      scene_folder_(std::move(scene_folder)),
      roots_(std::move(roots)),
      observer_(std::move(observer)) {}

void DiskSource::Bind(const std::string& name, std::string path, std::optional<SharedBytes> bytes) {
  if (auto mapped = bytes ? FileUnder(*bytes) : nullptr) mapped_.push_back(std::move(mapped));
  bindings_[name] = {std::move(path), std::move(bytes)};
}

Answer DiskSource::AnswerOf(const DiskFile& file) const {
  Answer answer = Answer::Of(file.bytes);
  answer.status = file.status;
  if (std::shared_ptr<const MappedFile> mapped = FileUnder(file.bytes)) {
    // A mapping is not on the heap, so nothing else would count it.
    answer.read = [bytes = file.bytes] { return Borrow(bytes); };
    const std::lock_guard lock(mutex_);
    mapped_.push_back(std::move(mapped));
  }
  return answer;
}

std::optional<Answer> DiskSource::TryToMap(const std::function<DiskFile()>& read) const {
  try {
    return AnswerOf(read());
  } catch (const Error& error) {
    if (error.kind != ErrorKind::kInvalid) throw;
    return std::nullopt;
  }
}

void DiskSource::ThrowIfChanged() const {
  const std::lock_guard lock(mutex_);
  for (const auto& file : mapped_) file->ThrowIfChanged();
}

std::string DiskSource::PathOf(const std::string& name) const {
  if (const auto bound = bindings_.find(name); bound != bindings_.end()) return bound->second.path;
  return name.starts_with('/') ? name : scene_folder_ + name;
}

NamedFile DiskSource::FindNamed(const std::string& name) const {
  const Lookup lookup = {Lookup::Kind::kNamedFile, "", name};
  if (reader_ == Reader::kClient) {
    std::optional<NamedFile> file = FindInRoots(name);
    Report(lookup, file ? std::optional(file->answer) : std::nullopt);
    if (file) return std::move(*file);
    throw Error(ErrorKind::kInvalid, "file_not_found",
                fmt::format("The file \"{}\" was not found. {}", name, MissingHint("")));
  }

  std::string path = PathOf(name);
  const auto bound = bindings_.find(name);
  std::optional<Answer> answer;
  if (const std::lock_guard lock(mutex_); bound != bindings_.end() && bound->second.bytes) {
    answer = Answer::Of(*std::exchange(bound->second.bytes, std::nullopt));
  }
  if (!answer) answer = Find(lookup);
  // Trying again throws the reason.
  if (!answer) answer = AnswerOf(ReadFile(path));
  // A stream has no folder of its own, so its side files are sought in the working folder.
  if (IsInheritedStream(path)) path = BaseNameOf(path);
  const std::string folder(FolderOf(path));
  if (reader_ == Reader::kOwner) return {std::move(*answer), path, folder};
  if (bound == bindings_.end()) return {std::move(*answer), name, folder, scene_folder_};
  return {std::move(*answer), std::string(BaseNameOf(path)), folder, folder};
}

std::optional<NamedFile> DiskSource::FindInRoots(const std::string& name) const {
  for (const auto& root : roots_) {
    // ".." goes by the text, so that the answer tells nothing of the folders outside.
    std::string path = (fs::path(root->RealFolder()) / name).lexically_normal();
    const std::optional<Handle> handle = Handle::Of(path);
    if (!handle || RootOf(roots_, handle->real_path) == roots_.size()) continue;
    if (RootOf(roots_, path) == roots_.size()) path = handle->real_path;
    const fs::path base =
        (IsWithin(path, root->RealFolder()) ? root : roots_[RootOf(roots_, path)])->RealFolder();
    if (std::optional<Answer> answer = Copy(*handle, name)) {
      return NamedFile{std::move(*answer), fs::path(path).lexically_relative(base),
                       std::string(FolderOf(path)), base};
    }
  }
  return std::nullopt;
}

std::optional<Answer> DiskSource::Find(const Lookup& lookup) const {
  std::optional<Answer> answer;
  if (lookup.kind == Lookup::Kind::kSearch) {
    answer = Search(lookup);
  } else if (lookup.kind == Lookup::Kind::kSideFile) {
    answer = FindSideFile(lookup);
  } else if (holding_ == Holding::kMapped) {
    answer = TryToMap([&] { return ReadFile(PathOf(lookup.name)); });
  } else if (reader_ != Reader::kClient) {
    if (const auto handle = Handle::Of(PathOf(lookup.name))) answer = Copy(*handle, lookup.name);
  } else if (std::optional<NamedFile> file = FindInRoots(lookup.name)) {
    answer = std::move(file->answer);
  }
  Report(lookup, answer);
  return answer;
}

std::optional<Answer> DiskSource::FindSideFile(const Lookup& lookup) const {
  std::vector<std::string> paths = {fs::path(lookup.base) / lookup.name};
  // An upload lies in no root, so its paths may start at any.
  if (reader_ == Reader::kClient && lookup.base.empty()) paths.clear();
  for (size_t i = 0; reader_ == Reader::kClient && i < roots_.size(); ++i) {
    const fs::path root = roots_[i]->RealFolder();
    if (const std::string mark = MarkOfRoot(i); lookup.name.starts_with(mark)) {
      paths.push_back(root / lookup.name.substr(mark.size()));
    } else if (lookup.base.empty()) {
      paths.push_back(root / lookup.name);
    }
  }
  for (const std::string& path : paths) {
    const std::optional<Handle> handle = Handle::Of(path);
    if (!handle || !ReachOf(lookup.folder).Permits(handle->real_path)) continue;
    std::optional<Answer> answer = holding_ == Holding::kCopied
                                       ? Copy(*handle, lookup.name)
                                       : TryToMap([&] { return handle->Map(lookup.name); });
    if (!answer) continue;
    answer->is_models_own = ReachOf(lookup.folder).IsOwn(handle->real_path);
    return answer;
  }
  return std::nullopt;
}

Answer DiskSource::Search(const Lookup& lookup) const {
  std::vector<std::string> paths = ReachOf(lookup.folder).Find(lookup.name);
  if (reader_ == Reader::kOwner || paths.empty()) return Answer::OfMatches(paths);
  const fs::path base = lookup.base.empty() ? roots_[0]->RealFolder() : lookup.base;
  const auto is_outside = [&](const std::string& path) { return !IsWithin(path, base.native()); };
  // A model's own root is nearer than any other, which their marks would not show.
  if (reader_ == Reader::kClient && !lookup.base.empty() &&
      !std::ranges::all_of(paths, is_outside)) {
    std::erase_if(paths, is_outside);
  }
  for (std::string& path : paths) {
    if (reader_ == Reader::kGoldens || !is_outside(path)) {
      path = fs::path(path).lexically_normal().lexically_relative(base);
    } else {
      const size_t root = RootOf(roots_, path);
      path = MarkOfRoot(root) +
             fs::path(path).lexically_relative(roots_.at(root)->RealFolder()).native();
    }
  }
  std::ranges::sort(paths);
  return Answer::OfMatches(paths);
}

bool DiskSource::IsOutOfReach(const Lookup& lookup) const {
  if (reader_ != Reader::kOwner) return false;
  const std::string real_path = RealPath(lookup.name);
  return !real_path.empty() && !ReachOf(lookup.folder).Permits(real_path);
}

std::string DiskSource::MissingHint(const std::string& /*folder*/) const {
  return reader_ == Reader::kClient
             ? "A request reads only its uploads, stored assets and the service's --asset-root: "
               "send it too, in a form or a zip."
             : "If it is outside the model's folder, name a folder that holds it with "
               "--asset-root.";
}

const Reach& DiskSource::ReachOf(const std::string& folder) const {
  const Reach::Bounds bounds =
      reader_ == Reader::kClient ? Reach::Bounds::kRoots : Reach::Bounds::kRootsAndNearby;
  const std::lock_guard lock(mutex_);
  return reaches_.try_emplace(folder, folder, roots_, bounds).first->second;
}

void DiskSource::Report(const Lookup& lookup, const std::optional<Answer>& answer) const {
  const std::lock_guard lock(mutex_);
  if (observer_) observer_(lookup, answer);
}

}  // namespace rasterd
