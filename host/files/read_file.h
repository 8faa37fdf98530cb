#pragma once
#include <sys/stat.h>

#include <string>

#include "core/base/buffer.h"

namespace rasterd {

struct DiskFile {
  SharedBytes bytes;
  struct stat status = {};  // from before the bytes were read
};

enum class Pipes { kRefuse, kRead };

// Maps the file, so that pages are read only as they are used. It may change meanwhile: see
// mapped_file.h. Inherited streams are always read. Throws Error.
DiskFile ReadFile(const std::string& path, Pipes pipes = Pipes::kRefuse);

// Likewise for an open regular file or stream. Messages call it `name`.
DiskFile ReadOpenFile(int descriptor, const std::string& path, const std::string& name);

// Whether the path names a descriptor that the process inherited, such as /dev/stdin.
bool IsInheritedStream(const std::string& path);

inline bool IsSameFile(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

}  // namespace rasterd
