#include "core/import/file_names.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>
#include <optional>

#include "core/base/text.h"

namespace rasterd {
namespace {

// Nothing unless the text is UTF-8.
std::optional<std::string> FoldedUnicode(std::string_view text) {
  constexpr auto kOptions =
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
  uint8_t* folded = nullptr;
  const ptrdiff_t size = utf8proc_map(AsBytes(text).data(), std::ssize(text), &folded, kOptions);
  const std::unique_ptr<uint8_t, decltype(&std::free)> owner(folded, std::free);
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  if (size < 0) return std::nullopt;
  return std::string(AsText({folded, static_cast<size_t>(size)}));
}

}  // namespace

bool IsAscii(std::string_view text) {
  return std::ranges::all_of(AsBytes(text), [](uint8_t byte) { return byte < 128; });
}

bool IsUtf8(std::string_view text) {
  for (ByteView rest = AsBytes(text); !rest.empty();) {
    int32_t code = 0;
    const ptrdiff_t length = utf8proc_iterate(rest.data(), std::ssize(rest), &code);
    if (length < 0) return false;
    rest = rest.subspan(length);
  }
  return true;
}

std::string FoldedPath(std::string_view path) {
  // Sorting a run of accents takes time by its square, and no file system has so long a path.
  constexpr size_t kLongestUnicode = 4096;
  std::string folded = LowerCase(path);
  std::ranges::replace(folded, '\\', '/');
  if (IsAscii(folded) || folded.size() > kLongestUnicode) return folded;
  return FoldedUnicode(folded).value_or(folded);
}

std::string NameKeyOf(std::string_view path) {
  return FoldedPath(path.substr(path.find_last_of("/\\") + 1));
}

void NameIndex::Add(const std::string& path, std::string_view spelling) {
  paths_.emplace(NameKeyOf(spelling), path);
  if (!IsAscii(spelling) && !IsUtf8(spelling)) paths_.emplace(kLegacyNamesKey, path);
}

std::vector<std::string> NameIndex::Find(const std::string& key) const {
  const auto [first, last] =
      key.empty() ? std::pair(paths_.begin(), paths_.end()) : paths_.equal_range(key);
  std::vector<std::string> paths;
  for (auto entry = first; entry != last; ++entry) paths.push_back(entry->second);
  std::ranges::sort(paths);
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
  return paths;
}

}  // namespace rasterd
