#pragma once
#include <string>
#include <string_view>

#include "core/base/error.h"

// A clone that has not fetched a large file has a few lines of text in its place.
namespace rasterd {

inline constexpr const char* kLfsPointerCode = "lfs_pointer";

inline bool IsLfsPointer(std::string_view file) {
  return file.starts_with("version https://git-lfs");
}

// `meant` is such as "the image".
inline std::string LfsPointerMessage(std::string_view meant) {
  return "There is a Git LFS pointer in place of " + std::string(meant) + ". Run `git lfs pull`.";
}

inline void RefuseLfsPointer(std::string_view file, std::string_view meant,
                             const char* code = kLfsPointerCode) {
  if (IsLfsPointer(file)) throw Error(ErrorKind::kInvalid, code, LfsPointerMessage(meant));
}

}  // namespace rasterd
