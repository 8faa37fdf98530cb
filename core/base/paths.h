#pragma once
#include <string>
#include <string_view>

// These work on the text alone, and never touch a disk.
namespace rasterd {

// With forward slashes, and without "." or a ".." that can be resolved.
std::string NormalPath(std::string_view path);

// The parts of a path with forward slashes. A folder is empty or ends with its slash.
inline std::string_view FolderOf(std::string_view path) {
  return path.substr(0, path.rfind('/') + 1);
}
inline std::string_view BaseNameOf(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace rasterd
