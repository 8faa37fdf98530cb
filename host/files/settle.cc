#include "host/files/settle.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "core/base/descriptor.h"
#include "host/files/read_file.h"

namespace rasterd {
namespace {

// Longer than any clock's tick, and than a call of write, which sets the times as it starts.
constexpr std::chrono::seconds kQuietTime(2);

// Those in memory do not notice a write through a mapping. The FATs have no time that a program
// cannot put back.
constexpr std::array<uint32_t, 5> kBlindFileSystems = {TMPFS_MAGIC, RAMFS_MAGIC, HUGETLBFS_MAGIC,
                                                       MSDOS_SUPER_MAGIC, EXFAT_SUPER_MAGIC};

bool IsQuiet(const struct stat& status) {
  const auto changed = std::chrono::system_clock::from_time_t(status.st_ctim.tv_sec) +
                       std::chrono::nanoseconds(status.st_ctim.tv_nsec);
  return std::chrono::system_clock::now() - changed > kQuietTime;
}

// A page is made read-only as its writing starts, so the next store to it faults, and that sets the
// times. A file with no such pages costs next to nothing.
bool StartWriting(int descriptor, off_t size) {
  constexpr off_t kPiece = off_t{16} << 20;
  for (off_t done = 0; done < size; done += kPiece) {
    ThrowIfStopped();
    if (sync_file_range(descriptor, done, kPiece,
                        SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE) != 0) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool Settle(int descriptor, const struct stat& status) {
  struct statfs system = {};
  if (!IsQuiet(status) || fstatfs(descriptor, &system) != 0) return false;
  const auto type = static_cast<uint32_t>(system.f_type);
  if (std::ranges::count(kBlindFileSystems, type) != 0) return false;
  // An overlay hands only the slower call on to the file beneath.
  return (type != OVERLAYFS_SUPER_MAGIC && StartWriting(descriptor, status.st_size)) ||
         fdatasync(descriptor) == 0;
}

bool Settle(const MappedFile& file) {
  const Descriptor again(open(file.path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status = {};
  return fstat(again.Number(), &status) == 0 && IsSameFile(status, file.status) &&
         Settle(again.Number(), file.status);
}

}  // namespace rasterd
