#include "server/http/zip_writer.h"

#include <zip.h>

#include <memory>
#include <new>

namespace rasterd {
namespace {

// Everything happens in memory, so only a lack of it can fail.
void Require(bool succeeded) {
  if (!succeeded) throw std::bad_alloc();
}

void AddEntry(zip_t* archive, const ZipEntry& entry) {
  zip_source_t* content = zip_source_buffer(archive, entry.content.data(), entry.content.size(), 0);
  Require(content != nullptr);
  const zip_int64_t index = zip_file_add(archive, entry.name.c_str(), content, ZIP_FL_ENC_GUESS);
  if (index < 0) zip_source_free(content);
  Require(index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0);
}

}  // namespace

Bytes WriteZip(std::span<const ZipEntry> entries) {
  const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> memory(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  Require(memory != nullptr);
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr), zip_discard);
  Require(archive != nullptr);
  zip_source_keep(memory.get());

  for (const ZipEntry& entry : entries) AddEntry(archive.get(), entry);
  Require(zip_close(archive.get()) == 0);
  static_cast<void>(archive.release());  // closing freed it

  zip_stat_t status;
  Require(zip_source_stat(memory.get(), &status) == 0 && zip_source_open(memory.get()) == 0);
  Bytes bytes(status.size);
  Require(zip_source_read(memory.get(), bytes.data(), bytes.size()) >= 0);
  return bytes;
}

}  // namespace rasterd
