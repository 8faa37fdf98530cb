#pragma once
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <span>

#include "core/base/buffer.h"
#include "core/base/descriptor.h"
#include "core/base/error.h"

namespace rasterd {

// A second process that opens the folder is refused, unless it is the owner's child. The processes
// of a cluster are guests: they keep only nameless files there, and so may share a folder.
enum class Role { kOwner, kChild, kGuest };

// Where one service keeps everything. Functions throw Error, and are thread-safe.
class DataFolder {
 public:
  static constexpr int kFormat = 1;

  // The owner makes the folder if need be, locks it, and clears what a crash left behind.
  DataFolder(std::filesystem::path path, Role role);

  // $XDG_DATA_HOME/rasterd, or ~/.local/share/rasterd.
  static std::filesystem::path Default();

  [[nodiscard]] std::filesystem::path QueueFile() const { return path_ / "queue.sqlite"; }
  [[nodiscard]] std::filesystem::path StoreFolder() const { return path_ / "store"; }

  // An empty file that has no name.
  [[nodiscard]] Descriptor MakeScratchFile() const;
  // Refuses to take the disk's last free space, which the queue needs.
  void Append(const Descriptor& file, ByteView bytes) const;
  // Makes the file appear whole and durably, with its folder if that is missing.
  void Write(const std::filesystem::path& destination, std::span<const SharedBytes> pieces) const;

  // The reserve is a file that holds space for the queue, in case others fill the disk.
  void KeepReserve() const;
  void ReleaseReserve() const;

 private:
  void Lock();
  void CheckFormat() const;

  std::filesystem::path path_;
  std::filesystem::path scratch_;
  Descriptor lock_;
};

// "store_full", or else "store_failed".
Error StorageError(int number = errno);

}  // namespace rasterd
