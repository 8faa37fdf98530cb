#include "host/files/errors.h"

#include <fmt/core.h>

#include <filesystem>
#include <new>
#include <system_error>

namespace rasterd {

Error FileError(std::string_view verb, std::string_view path, int number) {
  const std::string detail =
      fmt::format("Cannot {} {}: {}.", verb, path, std::generic_category().message(number));
  switch (number) {
    case ENOENT:
      return {ErrorKind::kInvalid, "file_not_found", detail};
    case EACCES:
    case EEXIST:
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOTDIR:
    case EPERM:
    case EROFS:
      return {ErrorKind::kInvalid, "bad_path", detail};
    default:
      return {ErrorKind::kSystem, "system_error", detail};
  }
}

Error ErrorOf(const MemoryShortage& shortage) {
  if (shortage.CanEverFit()) {
    return {ErrorKind::kSystem, "memory_busy",
            fmt::format("Other renders hold the {} MiB of {}. Try again soon, or send a job, which "
                        "waits.",
                        shortage.budget >> 20, shortage.name)};
  }
  return {ErrorKind::kTooLarge, kMemoryLimitCode,
          fmt::format("This needs at least {} MiB, and {} is {} MiB. Use a smaller size, model or "
                      "texture, or fewer outputs, or allow more.",
                      (shortage.needed >> 20) + 1, shortage.name, shortage.budget >> 20)};
}

namespace {

// Its start and its end tell the place and the remedy.
std::string Shortened(std::string_view text, size_t longest) {
  if (text.size() <= longest) return std::string(text);
  return fmt::format("{}...{}", text.substr(0, longest / 2),
                     text.substr(text.size() - longest / 2));
}

}  // namespace

Error CurrentError() {
  try {
    throw;
  } catch (const Error& error) {
    // It may quote a name of megabytes, and is kept, listed and logged.
    return {error.kind, error.code, Shortened(error.what(), 4096), Shortened(error.pointer, 1024)};
  } catch (const std::filesystem::filesystem_error& error) {
    return FileError("use", error.path1().string(), error.code().value());
  } catch (const MemoryShortage& shortage) {
    return ErrorOf(shortage);
  } catch (const std::bad_alloc&) {
    return {ErrorKind::kSystem, "out_of_memory",
            "There is not enough memory. Use a smaller size or model, or allow more memory."};
  } catch (const std::exception& error) {
    return {ErrorKind::kSystem, "internal_error", fmt::format("Internal error: {}", error.what())};
  }
}

std::string PlacedDetail(const Error& error) {
  const std::string detail = error.what();
  const bool names_place =
      detail.starts_with('/') || detail.find(error.pointer) != std::string::npos;
  return names_place ? detail : error.pointer + ": " + detail;
}

}  // namespace rasterd
