#include "core/import/zip/archive.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <libdeflate.h>
#include <zip.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/import/bad_model.h"
#include "core/import/limits.h"

namespace rasterd {
namespace {

// libzip brings OpenSSL with it, and linking both would add 0.7 ms to every command.
void* FindInLibzip(const char* name) {
  static void* const kLibrary = dlopen(RASTERD_LIBZIP, RTLD_LAZY);
  void* function = kLibrary == nullptr ? nullptr : dlsym(kLibrary, name);
  if (function == nullptr) throw std::runtime_error("Reading an archive needs " RASTERD_LIBZIP ".");
  return function;
}
#define LIBZIP(function) reinterpret_cast<decltype(&(function))>(FindInLibzip(#function))

zip* OpenZip(ByteView bytes) {
  zip_error_t error;
  LIBZIP(zip_error_init)(&error);
  zip_source_t* source = LIBZIP(zip_source_buffer_create)(bytes.data(), bytes.size(), 0, &error);
  zip* opened =
      source == nullptr ? nullptr : LIBZIP(zip_open_from_source)(source, ZIP_RDONLY, &error);
  if (opened != nullptr) return opened;
  LIBZIP(zip_source_free)(source);
  const std::string cause = LIBZIP(zip_error_strerror)(&error);
  LIBZIP(zip_error_fini)(&error);
  throw BadModel(
      fmt::format("The archive is damaged or truncated ({}). Save or download it again.", cause));
}

bool IsClutter(const std::string& path) {
  return path.ends_with('/') || path.starts_with("__MACOSX/") || BaseNameOf(path).starts_with("._");
}

bool Inflate(ByteView packed, Bytes& unpacked) {
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  return libdeflate_deflate_decompress(inflater.get(), packed.data(), packed.size(),
                                       unpacked.data(), unpacked.size(),
                                       nullptr) == LIBDEFLATE_SUCCESS;
}

}  // namespace

bool IsZip(ByteView bytes) {
  return AsText(bytes).starts_with("PK\x03\x04") || AsText(bytes).starts_with("PK\x05\x06");
}

Archive::Archive(SharedBytes bytes) : bytes_(std::move(bytes)) { AddEntries(bytes_.view, ""); }

void Archive::AddNested(const std::string& path) {
  // The entry keeps the unpacked bytes.
  AddEntries(Open(path).value_or(SharedBytes()).view, path + "/");
}

void Archive::AddEntries(ByteView bytes, const std::string& folder) {
  zip* const holder = zips_.emplace_back(OpenZip(bytes), LIBZIP(zip_discard)).get();
  const auto count = static_cast<uint64_t>(LIBZIP(zip_get_num_entries)(holder, 0));
  CheckLimit(entries_.size() + count, kArchiveEntries);
  for (uint64_t index = 0; index < count; ++index) {
    zip_stat_t entry;
    if (LIBZIP(zip_stat_index)(holder, index, 0, &entry) != 0) continue;
    std::string path = NormalPath(entry.name);
    if (path.starts_with('/')) path.erase(0, 1);
    if (!IsClutter(path)) entries_[folder + path] = {holder, index, entry.size};
  }
}

std::optional<SharedBytes> Archive::Open(const std::string& path) const {
  const auto found = entries_.find(path.substr(path.starts_with('/') ? 1 : 0));
  if (found == entries_.end()) return std::nullopt;
  const Entry& entry = found->second;
  const std::lock_guard lock(mutex_);
  if (!entry.unpacked) entry.unpacked = SharedBytes::Own(Unpack(found->first, entry));
  return entry.unpacked;
}

std::vector<std::string> Archive::List() const {
  std::vector<std::string> paths;
  paths.reserve(entries_.size());
  for (const auto& [path, entry] : entries_) paths.push_back(path);
  return paths;
}

Bytes Archive::Unpack(const std::string& path, const Entry& entry) const {
  const auto failure = [&](std::string_view cause) {
    return BadModel(fmt::format("{} cannot be unpacked: {}. Save the archive again as a plain zip.",
                                Quote(path), cause));
  };
  zip_stat_t stat;
  LIBZIP(zip_stat_index)(entry.holder, entry.index, 0, &stat);
  if (stat.encryption_method != ZIP_EM_NONE) throw failure("it needs a password");
  // A nested zip is among what has been unpacked.
  const bool nested = entry.holder != zips_.front().get();
  if (stat.comp_size > (nested ? expanded_ : bytes_.view.size())) throw failure("it is damaged");
  // Models pack to a twentieth at best, and deflate can reach a thousandth.
  constexpr uint64_t kMostTimes = 200;
  CheckExpansion(stat.size, stat.comp_size, kMostTimes);
  CheckExpansion(expanded_ += stat.size, bytes_.view.size(), kMostTimes);
  if (stat.size == 0) return {};

  // libdeflate inflates three times as fast as libzip.
  const bool deflated = stat.comp_method == ZIP_CM_DEFLATE;
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      LIBZIP(zip_fopen_index)(entry.holder, entry.index, deflated ? ZIP_FL_COMPRESSED : 0),
      LIBZIP(zip_fclose));
  if (!file) throw failure(LIBZIP(zip_strerror)(entry.holder));
  Bytes read(deflated ? stat.comp_size : stat.size);
  if (LIBZIP(zip_fread)(file.get(), read.data(), read.size()) != std::ssize(read)) {
    throw failure("it is damaged");
  }
  if (deflated) {
    Bytes inflated(stat.size);
    if (!Inflate(read, inflated)) throw failure("it is damaged");
    read = std::move(inflated);
  }
  if (libdeflate_crc32(0, read.data(), read.size()) != stat.crc) throw failure("it is damaged");
  return read;
}

}  // namespace rasterd
