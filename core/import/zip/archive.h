#pragma once
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/import/files.h"

struct zip;

namespace rasterd {

bool IsZip(ByteView bytes);

// The files in a zip archive, without folders and what macOS adds. Each is unpacked when it is
// first opened, and kept.
class Archive : public FileSource {
 public:
  // Throws if the archive's directory cannot be read.
  explicit Archive(SharedBytes bytes);

  // Adds the files of the zip at `path` below that path, as if it were a folder. They count
  // towards this archive's limits. Call it before other threads use the archive.
  void AddNested(const std::string& path);

  // Throws if the file is damaged or encrypted, or expands past a limit.
  [[nodiscard]] std::optional<SharedBytes> Open(const std::string& path) const override;
  [[nodiscard]] std::vector<std::string> List() const override;
  [[nodiscard]] std::string MissingHint() const override { return "Add it to the archive."; }

  // Once unpacked. `path` is one that List gives.
  [[nodiscard]] uint64_t SizeOf(const std::string& path) const { return entries_.at(path).size; }

 private:
  struct Entry {
    zip* holder;
    uint64_t index;
    uint64_t size;
    mutable std::optional<SharedBytes> unpacked;
  };

  // `bytes` must outlive this.
  void AddEntries(ByteView bytes, const std::string& folder);
  [[nodiscard]] Bytes Unpack(const std::string& path, const Entry& entry) const;

  SharedBytes bytes_;
  std::map<std::string, Entry> entries_;
  std::vector<std::unique_ptr<zip, void (*)(zip*)>> zips_;
  mutable std::mutex mutex_;
  mutable uint64_t expanded_ = 0;
};

}  // namespace rasterd
