#include "server/thumbs/own_files.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "host/files/errors.h"
#include "host/files/read_file.h"
#include "host/files/tree.h"

namespace rasterd {

namespace fs = std::filesystem;

void NoteWritten(Record& record, const std::string& file, ByteView bytes) {
  record.files[file] = bytes.size();
  record.hashes[file] = XXH3_64bits(bytes.data(), bytes.size());
}

bool IsAsWritten(const Record& record, const fs::path& output, const std::string& file) {
  std::error_code absent;
  const auto size = record.files.find(file);
  if (size == record.files.end() || fs::file_size(output / file, absent) != size->second) {
    return false;
  }
  const auto hash = record.hashes.find(file);
  if (hash == record.hashes.end()) return true;
  try {
    const SharedBytes bytes = ReadFile(output / file).bytes;
    return XXH3_64bits(bytes.view.data(), bytes.view.size()) == hash->second;
  } catch (const Error&) {
    return false;
  }
}

void SetAside(const fs::path& output, const std::string& file) {
  const fs::path folder = output / kThumbsStateFolder / kSetAsideFolder;
  fs::path place;
  for (int number = 1; place.empty() || fs::exists(place); ++number) {
    place = folder / std::to_string(number) / file;
  }
  std::error_code failure;
  fs::create_directories(place.parent_path(), failure);
  if (!failure) fs::rename(output / file, place, failure);
  if (failure) throw FileError("move", (output / file).string(), failure.value());
}

}  // namespace rasterd
