#pragma once
#include <map>
#include <string>
#include <string_view>

#include "core/import/files.h"

namespace rasterd {

// Files held in memory, such as a request's uploads. Add them all before any is read.
class MemoryFiles : public FileSource {
 public:
  // `missing_hint` is what MissingHint gives.
  explicit MemoryFiles(std::string missing_hint = "") : missing_hint_(std::move(missing_hint)) {}

  // Returns false, and changes nothing, if different bytes already have this path.
  bool Add(std::string_view path, const SharedBytes& bytes);

  [[nodiscard]] std::optional<SharedBytes> Open(const std::string& path) const override;
  [[nodiscard]] std::vector<std::string> List() const override;
  [[nodiscard]] std::string MissingHint() const override { return missing_hint_; }

 private:
  std::map<std::string, SharedBytes> files_;
  std::string missing_hint_;
};

}  // namespace rasterd
