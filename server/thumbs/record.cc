#include "server/thumbs/record.h"

#include <fcntl.h>
#include <sys/file.h>

#include <array>
#include <bit>
#include <nlohmann/json.hpp>

#include "host/files/errors.h"

namespace rasterd {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Warning, code, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Lookup, kind, folder, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dependency, lookup, stamp, content)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Record, model, recipe, dependencies, files,
                                                triangles, warnings, error_code, error_detail,
                                                hashes)

namespace {

namespace fs = std::filesystem;

using LengthBytes = std::array<uint8_t, sizeof(uint32_t)>;

constexpr const char* kJournalName = "journal";

}  // namespace

Record Record::Failure(std::string model, const Error& error) {
  return {.model = std::move(model), .error_code = error.code, .error_detail = error.what()};
}

bool WriteRecord(int descriptor, const Record& record) {
  std::vector<uint8_t> bytes = nlohmann::json::to_cbor(record);
  const auto length = std::bit_cast<LengthBytes>(static_cast<uint32_t>(bytes.size()));
  bytes.insert(bytes.begin(), length.begin(), length.end());
  return WriteAll(descriptor, bytes);
}

std::optional<Record> ReadRecord(int descriptor) {
  LengthBytes length;
  if (ReadAll(descriptor, length) != std::ssize(length)) return std::nullopt;
  Bytes bytes(std::bit_cast<uint32_t>(length));
  if (ReadAll(descriptor, bytes) != std::ssize(bytes)) return std::nullopt;
  try {
    return nlohmann::json::from_cbor(bytes.begin(), bytes.end()).get<Record>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

Journal::Journal(fs::path state_folder)
    : folder_(std::move(state_folder)),
      lock_(open((folder_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (!lock_.IsOpen()) throw FileError("write in", folder_.string());
  if (flock(lock_.Number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(ErrorKind::kSystem, "output_in_use",
                "Another run is writing to " + folder_.parent_path().string() + ". Wait for it.");
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() == ".part") fs::remove(entry);
  }
  const Descriptor old(open((folder_ / kJournalName).c_str(), O_RDONLY | O_CLOEXEC));
  while (std::optional<Record> record = ReadRecord(old.Number())) {
    Record& place = records_[record->model];
    place = std::move(*record);
  }
  // Nothing may be appended behind a record that a kill cut short.
  Compact();
}

void Journal::Put(Record record) {
  Record& place = records_[record.model];
  record.files.merge(place.files);
  record.hashes.merge(place.hashes);
  place = std::move(record);
  if (!WriteRecord(file_.Number(), place)) throw FileError("write in", folder_.string());
}

void Journal::Compact() {
  const fs::path draft = folder_ / "journal.part";
  Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file.IsOpen()) throw FileError("write", draft.string());
  for (const auto& [model, record] : records_) {
    if (!WriteRecord(file.Number(), record)) throw FileError("write", draft.string());
  }
  fs::rename(draft, folder_ / kJournalName);
  file_ = std::move(file);
}

}  // namespace rasterd
