#include "host/files/read_file.h"

#include <fcntl.h>

#include "core/base/descriptor.h"
#include "core/import/limits.h"
#include "host/files/errors.h"
#include "host/files/mapped_file.h"

namespace rasterd {
namespace {

SharedBytes ReadToEnd(int descriptor, const std::string& path) {
  constexpr size_t kStep = size_t{1} << 16;
  Bytes bytes;
  for (;;) {
    const size_t start = bytes.size();
    CheckLimit(start, kModelFileBytes);
    bytes.resize(start + kStep);
    const ssize_t count = ReadAll(descriptor, std::span(bytes).subspan(start));
    if (count < 0) throw FileError("read", path);
    bytes.resize(start + count);
    if (static_cast<size_t>(count) < kStep) return SharedBytes::Own(std::move(bytes));
  }
}

}  // namespace

bool IsInheritedStream(const std::string& path) {
  return path == "/dev/stdin" || path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
}

DiskFile ReadFile(const std::string& path, Pipes pipes) {
  if (path.find('\0') != std::string::npos) throw FileError("read", path.c_str(), ENOENT);
  const bool inherited = IsInheritedStream(path);
  const bool wait = inherited || pipes == Pipes::kRead;
  // Standard input may be a socket, which cannot be opened again by name.
  const Descriptor file(path == "/dev/stdin"
                            ? dup(STDIN_FILENO)
                            : open(path.c_str(), O_RDONLY | O_CLOEXEC | (wait ? 0 : O_NONBLOCK)));
  struct stat status = {};
  if (!file.IsOpen() || fstat(file.Number(), &status) != 0) throw FileError("read", path);

  const mode_t mode = status.st_mode;
  if (S_ISDIR(mode)) throw FileError("read", path, EISDIR);
  if (!S_ISREG(mode) && !inherited && !(wait && S_ISFIFO(mode))) {
    throw Error(ErrorKind::kInvalid, "bad_path", "Cannot read " + path + ": it is not a file.");
  }
  return ReadOpenFile(file.Number(), path, path);
}

DiskFile ReadOpenFile(int descriptor, const std::string& path, const std::string& name) {
  struct stat status = {};
  if (fstat(descriptor, &status) != 0) throw FileError("read", name);
  if (S_ISREG(status.st_mode)) {
    if (auto mapped = MapFile(descriptor, status, path, name)) return {std::move(*mapped), status};
  }
  SharedBytes bytes = ReadToEnd(descriptor, name);
  if (struct stat after = {};
      S_ISREG(status.st_mode) && fstat(descriptor, &after) == 0 && !IsSameVersion(status, after)) {
    throw FileChanged(name);
  }
  return {std::move(bytes), status};
}

}  // namespace rasterd
