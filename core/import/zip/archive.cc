#include "core/import/zip/archive.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/lfs_pointer.h"
#include "core/base/paths.h"
#include "core/base/stopping.h"
#include "core/base/text.h"
#include "core/base/uri.h"
#include "core/image/inflate.h"
#include "core/import/bad_model.h"
#include "core/import/limits.h"
#include "core/import/zip/bzip2.h"

namespace rasterd {
namespace {

enum Method : uint16_t { kStored = 0, kDeflate = 8, kBzip2 = 12 };

std::string PathOfName(std::string_view name) {
  std::string path = NormalPath(name);
  if (path.starts_with('/')) path.erase(0, 1);
  return path;
}

bool IsClutter(const std::string& path) {
  return path.empty() || path.ends_with('/') || path.starts_with("__MACOSX/") ||
         BaseNameOf(path).starts_with("._");
}

bool Decompress(uint16_t method, ByteView packed, std::span<uint8_t> into) {
  if (method == kDeflate) return Inflate(packed, DeflateFraming::kBare, into);
  if (method == kBzip2) return UnpackBzip2(packed, into);
  if (packed.size() < into.size()) return false;
  CopyBytes(packed.first(into.size()), into.data());
  return true;
}

}  // namespace

bool IsZip(ByteView bytes) {
  return AsText(bytes).starts_with("PK\x03\x04") || AsText(bytes).starts_with("PK\x05\x06");
}

Archive::Archive(SharedBytes bytes) : bytes_(std::move(bytes)) { AddEntries(bytes_.view, ""); }

void Archive::AddNested(const std::string& path) {
  // The entry keeps the unpacked bytes.
  const ByteView bytes = Open(path).value_or(SharedBytes()).view;
  RefuseLfsPointer(AsText(bytes), Quote(path));
  AddEntries(bytes, path + "/");
}

void Archive::AddEntries(ByteView bytes, const std::string& folder) {
  std::vector<ZipEntry> directory = ReadZipDirectory(bytes);
  CheckLimit(entries_.size() + directory.size(), kArchiveEntries);
  for (ZipEntry& entry : directory) {
    ThrowIfStopped();
    const std::string path = PathOfName(entry.name);
    if (IsClutter(path)) continue;
    std::string other = entry.written_name.empty() ? PercentDecode(entry.name) : entry.written_name;
    other = other == entry.name ? "" : folder + PathOfName(other);
    index_.Add(folder + path);
    if (!other.empty()) index_.Add(folder + path, other);
    has_other_spellings_ |= !other.empty();
    entries_[folder + path] = {bytes, std::move(entry), std::move(other)};
  }
}

std::string Archive::PathOfOtherSpelling(const std::string& wanted) const {
  const std::string key = NameKeyOf(wanted);
  if (!has_other_spellings_ || key.empty()) return "";
  for (const std::string& path : index_.Find(key)) {
    ThrowIfStopped();
    // The folders of the file that names it are spelt as listed, and the rest as that file has it.
    const size_t alike = std::ranges::mismatch(wanted, path).in1 - wanted.begin();
    const std::string rest = "/" + wanted.substr(FolderOf(wanted.substr(0, alike)).size());
    const std::string& other = entries_.at(path).other_spelling;
    if (("/" + other).ends_with(rest) &&
        std::ranges::count(other, '/') == std::ranges::count(wanted, '/')) {
      return path;
    }
  }
  return "";
}

std::vector<std::string> Archive::ListNamed(const std::string& name) const {
  return index_.Find(name);
}

std::optional<SharedBytes> Archive::Open(const std::string& path) const {
  const std::string wanted = path.substr(path.starts_with('/') ? 1 : 0);
  auto found = entries_.find(wanted);
  if (found == entries_.end()) found = entries_.find(PathOfOtherSpelling(wanted));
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
  const ZipEntry& listed = entry.listed;
  if (listed.encrypted) throw failure("it needs a password");
  const ByteView packed = PackedBytesOf(listed, entry.zip);
  if (packed.size() < listed.packed_size) throw failure("it is damaged");
  // Models pack to a twentieth at best, and deflate can reach a thousandth.
  constexpr uint64_t kMostTimes = 200;
  CheckExpansion(listed.size, packed.size(), kMostTimes);
  CheckExpansion(expanded_ += listed.size, bytes_.view.size(), kMostTimes);
  if (listed.size == 0) return {};
  if (listed.method != kStored && listed.method != kDeflate && listed.method != kBzip2) {
    throw failure("Compression method not supported");
  }
  Bytes bytes(listed.size);
  if (!Decompress(listed.method, packed, bytes) || Crc32(bytes) != listed.crc) {
    throw failure("it is damaged");
  }
  return bytes;
}

}  // namespace rasterd
