#pragma once
#include <memory>
#include <string>
#include <string_view>

#include "core/import/memory_files.h"
#include "proto/load/source.h"

namespace rasterd {

// A copy with no slack after it, so that ASan sees any read past its end.
SharedBytes ExactCopy(std::string_view content);

// Several files in one fuzz input. The main one comes first, and each of the others follows a line
// "@@@ NAME".
class Bundle : public Source {
 public:
  explicit Bundle(std::string_view input);

  [[nodiscard]] SourceFile Open(const std::string& name) const override;
  // Empty if there is no such file.
  [[nodiscard]] std::string_view Text(const std::string& name) const;

  SharedBytes main;
  std::shared_ptr<MemoryFiles> others = std::make_shared<MemoryFiles>();
};

}  // namespace rasterd
