#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/base/buffer.h"

namespace rasterd {

// The files that one model may read: a disk's permitted folders, a request's uploads, an archive.
// Paths use forward slashes. Both functions may be called from several threads.
class FileSource {
 public:
  virtual ~FileSource() = default;

  // The file at exactly this path; nothing if it is absent or out of bounds.
  [[nodiscard]] virtual std::optional<SharedBytes> Open(const std::string& path) const = 0;
  // The paths among which a side file is sought when Open does not find it, sorted.
  [[nodiscard]] virtual std::vector<std::string> List() const = 0;
  // An indexed source is asked for one base name at a time, in lower case, in place of List: so a
  // batch need not go through a whole library for each missing file.
  [[nodiscard]] virtual bool IsIndexed() const { return false; }
  [[nodiscard]] virtual std::vector<std::string> ListNamed(const std::string& /*name*/) const {
    return {};
  }
  // Whether a file that Open gives belongs with the model, and not to a wider library.
  [[nodiscard]] virtual bool IsModelsOwn(const std::string& /*path*/) const { return true; }
  // Whether Open gives a namesake from a wider library for this path, as the model lies in none.
  [[nodiscard]] virtual bool IsStandIn(const std::string& /*path*/) const { return false; }
  // Whether a file is there that Open may not give. False wherever that is a secret.
  [[nodiscard]] virtual bool IsOutOfReach(const std::string& /*path*/) const { return false; }
  // Ends the message about a missing file, such as with how to widen the bounds.
  [[nodiscard]] virtual std::string MissingHint() const { return ""; }
};

}  // namespace rasterd
