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

// The files that were seen, by their status, with the hashes of the settled ones. Forgetting one
// costs only time.
class KnownHashes {
 public:
  // It is never destroyed, as threads may outlast `main`.
  static KnownHashes& All() {
    static auto* const kAll = new KnownHashes;
    return *kAll;
  }

  struct Entry {
    bool was_seen = false;
    std::optional<uint64_t> hash;
  };

  Entry Find(const std::string& status) {
    const std::lock_guard lock(mutex_);
    const auto found = hashes_.find(status);
    return found != hashes_.end() ? Entry{true, found->second} : Entry{};
  }

  void Set(const std::string& status, std::optional<uint64_t> hash) {
    constexpr size_t kMost = 1 << 14;
    const WorkScope uncounted({});
    const std::lock_guard lock(mutex_);
    if (hashes_.size() == kMost) hashes_.clear();
    hashes_[status] = hash;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::optional<uint64_t>> hashes_;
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

uint64_t LearnHash(const OpenFile& file, std::span<uint8_t> copy) {
  const bool settled = Settle(file.descriptor.Number(), file.status);
  const uint64_t hash = file.ReadAndHash(copy);
  KnownHashes::All().Set(file.StatusText(), settled ? std::optional(hash) : std::nullopt);
  return hash;
}

SharedBytes CopyWithHash(const OpenFile& file, uint64_t hash) {
  Bytes bytes(file.status.st_size);
  if (file.ReadAndHash(bytes) == hash) return SharedBytes::Own(std::move(bytes));
  KnownHashes::All().Set(file.StatusText(), std::nullopt);
  throw FileChanged(file.name);
}

}  // namespace

Answer StampedFile(Descriptor file, const std::string& name) {
  const auto open = std::make_shared<OpenFile>(OpenFile{std::move(file), name});
  if (fstat(open->descriptor.Number(), &open->status) != 0) throw FileError("read", name);
  CheckLimit(open->status.st_size, kModelFileBytes);

  const KnownHashes::Entry known = KnownHashes::All().Find(open->StatusText());
  // A new file is about to be loaded, so one pass serves for both.
  Bytes copy(known.was_seen ? 0 : open->status.st_size);
  const uint64_t hash = known.hash ? *known.hash : LearnHash(*open, copy);
  Answer answer = known.was_seen ? Answer{[open, hash] { return CopyWithHash(*open, hash); }}
                                 : Answer::Of(SharedBytes::Own(std::move(copy)));
  answer.stamp = fmt::format("{} {:016x}", open->StatusText(), hash);
  answer.status = open->status;
  return answer;
}

}  // namespace rasterd
