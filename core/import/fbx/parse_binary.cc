#include <fmt/core.h>

#include "core/base/stopping.h"
#include "core/import/bad_model.h"
#include "core/import/fbx/little_endian.h"
#include "core/import/fbx/parse.h"
#include "core/import/limits.h"

namespace rasterd::fbx {
namespace {

constexpr size_t kByteOrderOffset = 22;
constexpr size_t kVersionOffset = 23;
constexpr size_t kFirstRecordOffset = 27;
constexpr uint32_t kFirstWideVersion = 7500;

struct Header {
  uint64_t end = 0;  // from the start of the file; 0 ends a list of records
  uint64_t value_count = 0;
  uint64_t value_bytes = 0;
  uint8_t name_bytes = 0;
};

bool TakeHeader(std::string_view& bytes, bool wide, Header& header) {
  for (uint64_t* field : {&header.end, &header.value_count, &header.value_bytes}) {
    uint32_t narrow = 0;
    if (!(wide ? TakeNumber(bytes, *field) : TakeNumber(bytes, narrow))) return false;
    if (!wide) *field = narrow;
  }
  return TakeNumber(bytes, header.name_bytes);
}

Error CutShort(size_t offset, size_t size) {
  return BadModel(
      fmt::format("The file is cut short: it ends at byte {}, within the record at byte {}. Copy "
                  "or export it again.",
                  size, offset));
}

}  // namespace

uint32_t BinaryVersion(std::string_view file) {
  uint32_t version = 0;
  file.remove_prefix(kVersionOffset);
  TakeNumber(file, version);
  return version;
}

std::vector<Record> ParseBinary(std::string_view file) {
  if (file.size() < kFirstRecordOffset) throw CutShort(0, file.size());
  if (file[kByteOrderOffset] != 0) {
    throw BadModel("Big-endian FBX is not read. Export the model again on a PC.");
  }
  const bool wide = BinaryVersion(file) >= kFirstWideVersion;
  struct Open {
    size_t record;
    size_t end;
  };
  std::vector<Record> records = {{.name = "root", .binary = true}};
  std::vector<Open> open = {{0, file.size()}};
  StopCheck check;
  for (size_t at = kFirstRecordOffset; !open.empty();) {
    check.Step();
    const Open parent = open.back();
    std::string_view rest = file.substr(at, parent.end - at);
    Header header;
    const bool whole = TakeHeader(rest, wide, header);
    if (!whole && at < parent.end && open.size() == 1 && header.end != 0) {
      throw CutShort(at, file.size());
    }
    if (!whole || header.end == 0) {
      records[parent.record].descendants = records.size() - parent.record - 1;
      at = parent.end;
      open.pop_back();
      continue;
    }
    if (header.end > parent.end && open.size() == 1) throw CutShort(at, file.size());
    const size_t values = rest.data() - file.data() + header.name_bytes;
    if (header.end > parent.end || header.end < values ||
        header.value_bytes > header.end - values) {
      throw BadModel(fmt::format("The record at byte {} is damaged: its sizes disagree.", at));
    }
    CheckLimit(open.size(), kModelNesting);
    open.push_back({records.size(), header.end});
    records.push_back(
        {rest.substr(0, header.name_bytes), file.substr(values, header.value_bytes), 0, true});
    at = values + header.value_bytes;
  }
  return records;
}

}  // namespace rasterd::fbx
