#pragma once
#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// How the name that a model gives is matched with that of a file.
namespace rasterd {

// Of the images that are read. Where files differ only in these, the earlier is preferred.
inline constexpr auto kImageExtensions = std::to_array<std::string_view>(
    {".png", ".tga", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".dds", ".bmp", ".psd", ".gif"});

bool IsAscii(std::string_view text);
bool IsUtf8(std::string_view text);

// The same for paths that differ only in their slashes, letter case or Unicode form. In one that is
// not UTF-8, only ASCII letters have a case.
std::string FoldedPath(std::string_view path);
// The folded base name.
std::string NameKeyOf(std::string_view path);

// Stands in for a name key, to ask for all files whose names are not UTF-8.
inline constexpr const char* kLegacyNamesKey = "\xFF";

// Paths by their name keys.
class NameIndex {
 public:
  void Add(const std::string& path) { Add(path, path); }
  // For a file that also goes by another spelling.
  void Add(const std::string& path, std::string_view spelling);

  [[nodiscard]] bool Has(const std::string& key) const { return paths_.contains(key); }
  // Sorted. All paths if `key` is empty.
  [[nodiscard]] std::vector<std::string> Find(const std::string& key) const;

 private:
  std::multimap<std::string, std::string> paths_;
};

}  // namespace rasterd
