#pragma once
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "host/files/lookup.h"

namespace rasterd {

// A lookup, and what it gave. Both hashes are 0 if it gave nothing.
struct Dependency {
  Lookup lookup;  // its paths have the marks of FolderNames
  // Of the file's size and times: while it holds, the content is not read. If those cannot vouch
  // for the content, it equals `content`.
  uint64_t stamp = 0;
  uint64_t content = 0;
};

// What came of the last try at one model.
struct Record {
  std::string model;    // relative to the library
  uint64_t recipe = 0;  // a hash of the build and the settings; 0 if the next run must try again
  std::vector<Dependency> dependencies;
  // The size of each thumbnail that any run wrote for the model, by its path in the output folder.
  std::map<std::string, uint64_t> files;
  uint64_t triangles = 0;
  std::vector<Warning> warnings;
  std::string error_code;  // empty after a success
  std::string error_detail;

  static Record Failure(std::string model, const Error& error);
};

// A record goes as its length and then CBOR, which keeps names that are not UTF-8.
[[nodiscard]] bool WriteRecord(int descriptor, const Record& record);
// Nothing at the end of the input, or if the record is cut short or damaged.
std::optional<Record> ReadRecord(int descriptor);

// The records of an output folder. Each is appended as it is made, so a killed run loses none.
class Journal {
 public:
  // Throws an Error if another process has it open.
  explicit Journal(std::filesystem::path state_folder);

  [[nodiscard]] const std::map<std::string, Record>& Records() const { return records_; }
  void Put(Record record);
  // Takes effect on disk at the next Compact.
  void Forget(const std::string& model) { records_.erase(model); }
  // Rewrites the file with one record a model.
  void Compact();

 private:
  std::filesystem::path folder_;
  Descriptor lock_;
  Descriptor file_;
  std::map<std::string, Record> records_;
};

}  // namespace rasterd
