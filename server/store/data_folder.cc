#include "server/store/data_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <cstdlib>
#include <fstream>
#include <thread>

#include "host/files/errors.h"
#include "server/store/digest.h"
#include "server/system/shared_bytes.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFormatFile = "format";
constexpr const char* kScratchFolder = "scratch";
constexpr const char* kGuestFolder = "cluster-scratch";
constexpr const char* kReserveFile = "reserve";
constexpr uint64_t kReserveBytes = uint64_t{4} << 20;

void Require(bool succeeded) {
  if (!succeeded) throw StorageError();
}

Descriptor Open(const fs::path& path, int flags) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC, 0600));
  Require(file.IsOpen());
  return file;
}

void SyncFolder(const fs::path& folder) { Require(fsync(Open(folder, O_RDONLY).Number()) == 0); }

}  // namespace

DataFolder::DataFolder(fs::path path, Role role)
    : path_(std::move(path)),
      scratch_(path_ / (role == Role::kGuest ? kGuestFolder : kScratchFolder)) {
  if (fs::create_directories(path_)) fs::permissions(path_, fs::perms::owner_all);
  if (role == Role::kGuest) {
    fs::create_directory(scratch_);
    return;
  }
  if (role == Role::kOwner) Lock();
  CheckFormat();
  if (role == Role::kChild) return;
  std::error_code still_in_use;  // by a child of the last owner
  fs::remove_all(scratch_, still_in_use);
  fs::create_directory(scratch_);
  fs::create_directory(StoreFolder());
  SyncFolder(path_);
  KeepReserve();
}

fs::path DataFolder::Default() {
  const char* data_home = std::getenv("XDG_DATA_HOME");
  const char* home = std::getenv("HOME");
  if (data_home != nullptr && *data_home == '/') return fs::path(data_home) / "rasterd";
  if (home != nullptr && *home == '/') return fs::path(home) / ".local/share/rasterd";
  throw Error(ErrorKind::kUnreadable, "usage",
              "Neither XDG_DATA_HOME nor HOME is set. Name a data folder with --data.");
}

void DataFolder::Lock() {
  lock_ = Descriptor(open((path_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock_.IsOpen()) throw FileError("write in", path_.string() + " (the --data folder)");
  // A process that was just killed takes a moment to let go.
  for (int tries = 0; flock(lock_.Number(), LOCK_EX | LOCK_NB) != 0; ++tries) {
    if (errno != EWOULDBLOCK) throw FileError("lock", path_.string());
    if (tries == 50) {
      throw Error(ErrorKind::kSystem, "data_in_use",
                  fmt::format("Another rasterd is using the data folder {}. Stop it, or give this "
                              "one its own with --data.",
                              path_.string()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

void DataFolder::CheckFormat() const {
  const std::string expected = fmt::format("rasterd data {}", kFormat);
  std::string found;
  std::getline(std::ifstream(path_ / kFormatFile), found);
  if (found == expected) return;
  const bool is_cut_short = expected.starts_with(found) || found.starts_with('\0');
  if (is_cut_short && fs::exists(QueueFile()) && fs::exists(StoreFolder())) {
    throw Error(ErrorKind::kInvalid, "data_format",
                fmt::format("{} is missing or damaged. If this is rasterd's data folder, write the "
                            "line \"{}\" to that file. If not, name an empty folder with --data.",
                            (path_ / kFormatFile).string(), expected));
  }
  if (!found.empty()) {
    throw Error(ErrorKind::kInvalid, "data_format",
                fmt::format("The data folder {} has the format \"{}\", and this release reads "
                            "\"{}\". Run the release that made it, or name another with --data.",
                            path_.string(), found, expected));
  }
  // The service deletes from these, so it must not adopt someone else's.
  for (const fs::path& own : {QueueFile(), StoreFolder(), scratch_, path_ / kReserveFile}) {
    if (!fs::exists(own)) continue;
    throw Error(ErrorKind::kInvalid, "data_format",
                fmt::format("{} exists, but not in a data folder of rasterd's. Name an empty "
                            "folder with --data.",
                            own.string()));
  }
  const Descriptor file = Open(path_ / kFormatFile, O_WRONLY | O_CREAT);
  Require(WriteAll(file.Number(), AsBytes(expected + "\n")) && fsync(file.Number()) == 0);
  SyncFolder(path_);
}

Descriptor DataFolder::MakeScratchFile() const {
  const fs::path path = scratch_ / RandomId();
  Descriptor file = Open(path, O_RDWR | O_CREAT | O_EXCL);
  unlink(path.c_str());
  return file;
}

void DataFolder::Append(const Descriptor& file, ByteView bytes) const {
  struct statvfs disk = {};
  const bool is_measured = statvfs(path_.c_str(), &disk) == 0 && disk.f_blocks != 0;
  if (is_measured && disk.f_bavail * disk.f_frsize < bytes.size() + 2 * kReserveBytes) {
    throw StorageError(ENOSPC);
  }
  Require(WriteAll(file.Number(), bytes));
}

void DataFolder::Write(const fs::path& destination, std::span<const SharedBytes> pieces) const {
  const fs::path draft = scratch_ / RandomId();
  const fs::path folder = destination.parent_path();
  try {
    const Descriptor file = Open(draft, O_WRONLY | O_CREAT | O_EXCL);
    for (const SharedBytes& bytes : pieces) {
      ForEachPiece(bytes, [&](ByteView piece) { Append(file, piece); });
    }
    Require(mkdir(folder.c_str(), 0700) == 0 || errno == EEXIST);
    Require(fsync(file.Number()) == 0 && rename(draft.c_str(), destination.c_str()) == 0);
  } catch (const Error&) {
    unlink(draft.c_str());
    throw;
  }
  SyncFolder(folder);
  SyncFolder(folder.parent_path());
}

void DataFolder::KeepReserve() const {
  std::error_code unknown;
  if (fs::space(path_, unknown).available < 2 * kReserveBytes) return;
  const Descriptor file(open((path_ / kReserveFile).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  posix_fallocate(file.Number(), 0, kReserveBytes);
}

void DataFolder::ReleaseReserve() const { unlink((path_ / kReserveFile).c_str()); }

Error StorageError(int number) {
  if (number == ENOSPC || number == EDQUOT || number == EFBIG) {
    return {ErrorKind::kSystem, "store_full",
            "The disk of the service's data folder is full. Delete assets or jobs, or free space."};
  }
  return {ErrorKind::kSystem, "store_failed",
          fmt::format("The service cannot use its data folder: {}.",
                      std::generic_category().message(number))};
}

}  // namespace rasterd
