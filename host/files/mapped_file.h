#pragma once
#include <sys/stat.h>

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/buffer.h"
#include "core/base/checked.h"
#include "core/base/error.h"

// Another program may shorten or rewrite a file while it is mapped. What is cut off then reads as
// zeros, so whatever is made from mapped bytes is good only if ThrowIfChanged passes afterwards.
namespace rasterd {

// "NAME changed while it was read", with the code "file_changed".
Error FileChanged(std::string_view name);

// Whether two statuses of one file have the same size and times.
bool IsSameVersion(const struct stat& a, const struct stat& b);

// A file as it was when it was mapped. It may outlive the mapping. Thread-safe.
struct MappedFile {
  // A file that was deleted, or replaced by renaming another, has not changed.
  void ThrowIfChanged() const;

  std::string path;
  std::string name;  // for the message
  struct stat status = {};
  std::atomic<bool> lost_pages = false;
};

// Nothing if it cannot be mapped, as empty files and those of some file systems cannot. `status` is
// that of the descriptor, which may be closed afterwards.
std::optional<SharedBytes> MapFile(int descriptor, const struct stat& status, std::string path,
                                   std::string name);

// Null unless the bytes lie in what MapFile gave.
std::shared_ptr<const MappedFile> FileUnder(const SharedBytes& bytes);

// Does nothing for bytes that are not mapped.
void ThrowIfChanged(const SharedBytes& bytes);

// What `use` makes of the bytes. If their file has changed, that is the error, whatever `use`
// throws.
template <class Use>
auto IfUnchanged(const SharedBytes& bytes, const Use& use) {
  return CheckedAfterwards(use, [&] { ThrowIfChanged(bytes); });
}

// A copy that no later change to a file can reach.
SharedBytes StableCopy(const SharedBytes& bytes);

// `handler` gets each SIGBUS that no mapped file explains. Nothing else may set that signal's
// action.
void OnOtherBusErrors(void (*handler)(int));

}  // namespace rasterd
