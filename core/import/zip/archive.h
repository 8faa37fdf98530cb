#pragma once
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "core/import/file_names.h"
#include "core/import/files.h"
#include "core/import/zip/directory.h"

namespace rasterd {

bool IsZip(ByteView bytes);

// The files in a zip archive, without folders and what macOS adds. Each is unpacked when it is
// first opened, and kept. A file is also found by the very bytes of its name, in whatever code page
// they are, and by its name with percent escapes decoded.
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
  [[nodiscard]] bool IsIndexed() const override { return true; }
  [[nodiscard]] std::vector<std::string> ListNamed(const std::string& name) const override;
  [[nodiscard]] std::string MissingHint() const override { return "Add it to the archive."; }

  // Once unpacked. `path` is one that List gives.
  [[nodiscard]] uint64_t SizeOf(const std::string& path) const {
    return entries_.at(path).listed.size;
  }

 private:
  struct Entry {
    ByteView zip;  // this archive, or one within it
    ZipEntry listed;
    std::string other_spelling;  // of its path; may be empty
    mutable std::optional<SharedBytes> unpacked;
  };

  // `bytes` must outlive this.
  void AddEntries(ByteView bytes, const std::string& folder);
  // Empty if no entry has it.
  [[nodiscard]] std::string PathOfOtherSpelling(const std::string& wanted) const;
  [[nodiscard]] Bytes Unpack(const std::string& path, const Entry& entry) const;

  SharedBytes bytes_;
  std::map<std::string, Entry> entries_;
  NameIndex index_;
  bool has_other_spellings_ = false;

  mutable std::mutex mutex_;
  mutable uint64_t expanded_ = 0;
};

}  // namespace rasterd
