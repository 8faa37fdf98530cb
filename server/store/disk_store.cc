#include "server/store/disk_store.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <ctime>
#include <mutex>
#include <set>
#include <vector>

#include "host/files/mapped_file.h"
#include "host/files/read_file.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

class DiskStore : public Store {
 public:
  explicit DiskStore(const DataFolder& data) : data_(data), root_(data.StoreFolder()) {}

  void Put(const std::string& folder, const std::string& name,
           std::span<const SharedBytes> pieces) override {
    SettleMappings(root_ / folder / name);
    data_.Write(root_ / folder / name, pieces);
  }

  std::optional<SharedBytes> Get(const std::string& folder, const std::string& name) override {
    const fs::path path = root_ / folder / name;
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.IsOpen() && errno == ENOENT) return std::nullopt;
    if (!file.IsOpen()) throw StorageError();
    try {
      SharedBytes bytes =
          ReadOpenFile(file.Number(), path, fmt::format("The stored file {}/{}", folder, name))
              .bytes;
      const std::lock_guard lock(mutex_);
      std::erase_if(mapped_, [](const auto& each) { return each.expired(); });
      mapped_.emplace_back(std::const_pointer_cast<MappedFile>(FileUnder(bytes)));
      return bytes;
    } catch (const Error& error) {
      if (error.kind == ErrorKind::kStopped) throw;
      throw Error(ErrorKind::kSystem, "store_failed", error.what());
    }
  }

  std::string StampOf(const std::string& folder, const std::string& name) override {
    struct stat status = {};
    if (stat((root_ / folder / name).c_str(), &status) != 0) return "";
    // A change within this tick of the clock would leave the time as it is.
    timespec now = {};
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    if (status.st_ctim.tv_sec == now.tv_sec && status.st_ctim.tv_nsec >= now.tv_nsec) return "";
    return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec);
  }

  [[nodiscard]] bool IsLocal() const override { return true; }

  void RemoveFile(const std::string& folder, const std::string& name) override {
    SettleMappings(root_ / folder / name);
    if (unlink((root_ / folder / name).c_str()) != 0 && errno != ENOENT) throw StorageError();
  }

  void Remove(const std::string& folder) override {
    std::error_code error;
    std::set<std::string> names;
    for (fs::directory_iterator entry(root_ / folder, error); entry != fs::directory_iterator();
         entry.increment(error)) {
      if (!entry->is_directory(error)) names.insert(entry->path().filename());
    }
    for (const std::string& name : names) RemoveFile(folder, name);
    fs::remove_all(root_ / folder, error);
    // Another thread may be removing it, or writing a last file, which the sweep will find.
    if (error && error.value() != ENOENT && error.value() != ENOTEMPTY) {
      throw StorageError(error.value());
    }
  }

  void VisitFoldersFrom(const std::string& prefix, const FolderVisitor& visit) override {
    for (const fs::directory_entry& entry : fs::directory_iterator(root_)) {
      if (!entry.path().filename().string().starts_with(prefix)) continue;
      struct stat status = {};
      if (stat(entry.path().c_str(), &status) != 0) continue;
      visit(entry.path().filename(), std::chrono::system_clock::from_time_t(status.st_mtime));
    }
  }

  void Check() override {
    if (access(root_.c_str(), R_OK | W_OK) != 0) throw StorageError();
  }

 private:
  // A mapping looks for a change under its file's name. So one that has happened must be noted
  // before that name is taken away, or mending a file would hide its damage from those who read it.
  void SettleMappings(const fs::path& path) {
    const std::lock_guard lock(mutex_);
    for (const std::weak_ptr<MappedFile>& each : mapped_) {
      const std::shared_ptr<MappedFile> file = each.lock();
      struct stat now = {};
      if (file && file->path == path.native() && stat(path.c_str(), &now) == 0 &&
          IsSameFile(now, file->status) && !IsSameVersion(now, file->status)) {
        file->lost_pages = true;
      }
    }
  }

  const DataFolder& data_;
  fs::path root_;
  std::mutex mutex_;
  std::vector<std::weak_ptr<MappedFile>> mapped_;
};

}  // namespace

std::unique_ptr<Store> OpenDiskStore(const DataFolder& data) {
  return std::make_unique<DiskStore>(data);
}

}  // namespace rasterd
