#include "host/files/stamped_file.h"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/base/parallel.h"
#include "core/import/limits.h"
#include "host/files/errors.h"
#include "host/files/mapped_file.h"
#include "host/files/settle.h"

namespace rasterd {
namespace {

// The hashes of settled files, by their status. Forgetting one costs only time.
class KnownHashes {
 public:
  // It is never destroyed, as threads may outlast `main`.
  static KnownHashes& All() {
    static auto* const kAll = new KnownHashes;
    return *kAll;
  }

  std::optional<uint64_t> Find(const std::string& status) {
    const std::lock_guard lock(mutex_);
    const auto found = hashes_.find(status);
    return found != hashes_.end() ? std::optional(found->second) : std::nullopt;
  }

  void Set(const std::string& status, std::optional<uint64_t> hash) {
    constexpr size_t kMost = 1 << 14;
    const WorkScope uncounted({});
    const std::lock_guard lock(mutex_);
    if (hashes_.size() == kMost) hashes_.clear();
    hashes_.erase(status);
    if (hash) hashes_.emplace(status, *hash);
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, uint64_t> hashes_;
};

struct OpenFile {
  [[nodiscard]] std::string StatusText() const {
    return fmt::format("{} {} {} {}.{} {}.{}", status.st_dev, status.st_ino, status.st_size,
                       status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec);
  }

  void ReadAt(size_t offset, std::span<uint8_t> place) const {
    while (!place.empty()) {
      const ssize_t count =
          pread(descriptor.Number(), place.data(), place.size(), static_cast<off_t>(offset));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) throw FileError("read", name);
      if (count == 0) throw FileChanged(name);
      offset += count;
      place = place.subspan(count);
    }
  }

  // Reads it all, into `copy` unless that is empty, and returns a hash that is the same in every
  // process.
  [[nodiscard]] uint64_t ReadAndHash(std::span<uint8_t> copy) const {
    constexpr size_t kShare = size_t{4} << 20;
    constexpr size_t kStep = size_t{128} << 10;  // is hashed while it is in the CPU's cache
    const auto size = static_cast<size_t>(status.st_size);
    std::vector<uint64_t> hashes((size + kShare - 1) / kShare);
    ParallelRanges(size, kShare, [&](size_t begin, size_t end) {
      Bytes scratch(copy.empty() ? std::min(kStep, end - begin) : 0);
      uint64_t& hash = hashes[begin / kShare];
      for (size_t at = begin; at < end; at += kStep) {
        const std::span place(copy.empty() ? scratch.data() : &copy[at], std::min(kStep, end - at));
        ReadAt(at, place);
        hash = XXH3_64bits_withSeed(place.data(), place.size(), hash);
      }
    });
    if (HasChanged()) throw FileChanged(name);
    return XXH3_64bits(hashes.data(), hashes.size() * sizeof(uint64_t));
  }

  [[nodiscard]] bool HasChanged() const {
    struct stat now = {};
    if (fstat(descriptor.Number(), &now) != 0) return true;
    // Renaming another file over it sets this time too, and leaves the content whole.
    if (now.st_nlink != status.st_nlink) now.st_ctim = status.st_ctim;
    return !IsSameVersion(now, status);
  }

  Descriptor descriptor;
  std::string name;
  struct stat status = {};
};

uint64_t HashOf(const OpenFile& file) {
  if (const auto known = KnownHashes::All().Find(file.StatusText())) return *known;
  const bool settled = Settle(file.descriptor.Number(), file.status);
  const uint64_t hash = file.ReadAndHash({});
  if (settled) KnownHashes::All().Set(file.StatusText(), hash);
  return hash;
}

}  // namespace

Answer StampedFile(Descriptor file, const std::string& name) {
  const auto open = std::make_shared<OpenFile>(OpenFile{std::move(file), name});
  if (fstat(open->descriptor.Number(), &open->status) != 0) throw FileError("read", name);
  CheckLimit(open->status.st_size, kModelFileBytes);
  const uint64_t hash = HashOf(*open);
  const auto read = [open, hash] {
    Bytes bytes(open->status.st_size);
    if (open->ReadAndHash(bytes) == hash) return SharedBytes::Own(std::move(bytes));
    KnownHashes::All().Set(open->StatusText(), std::nullopt);
    throw FileChanged(open->name);
  };
  return {read, fmt::format("{} {:016x}", open->StatusText(), hash), open->status};
}

}  // namespace rasterd
