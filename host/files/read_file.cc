#include "host/files/read_file.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "core/base/descriptor.h"
#include "core/import/limits.h"
#include "host/files/errors.h"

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
  DiskFile result;
  if (!file.IsOpen() || fstat(file.Number(), &result.status) != 0) throw FileError("read", path);

  const mode_t mode = result.status.st_mode;
  if (S_ISDIR(mode)) throw FileError("read", path, EISDIR);
  if (S_ISREG(mode)) {
    const auto size = static_cast<size_t>(result.status.st_size);
    void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.Number(), 0);
    // Empty files, and those of some file systems, cannot be mapped.
    if (memory != MAP_FAILED) {
      result.bytes = {{static_cast<const uint8_t*>(memory), size},
                      std::shared_ptr<void>(memory, [size](void* start) { munmap(start, size); })};
      result.bytes.mapping = result.bytes.view;
      return result;
    }
  } else if (!inherited && !(wait && S_ISFIFO(mode))) {
    throw Error(ErrorKind::kInvalid, "bad_path", "Cannot read " + path + ": it is not a file.");
  }
  result.bytes = ReadToEnd(file.Number(), path);
  return result;
}

}  // namespace rasterd
