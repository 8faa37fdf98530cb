#include "tests/fuzz/bundle.h"

#include <vector>

#include "core/base/error.h"
#include "server/system/text.h"

namespace rasterd {

SharedBytes ExactCopy(std::string_view content) {
  const auto copy = std::make_shared<const std::vector<uint8_t>>(content.begin(), content.end());
  return {*copy, copy};
}

Bundle::Bundle(std::string_view input) {
  constexpr std::string_view kMark = "\n@@@ ";
  main = ExactCopy(TakeUntil(input, kMark));
  while (!input.empty()) {
    const std::string_view name = TakeUntil(input, "\n");
    others->Add(name, ExactCopy(TakeUntil(input, kMark)));
  }
}

SourceFile Bundle::Open(const std::string& name) const {
  if (const auto bytes = others->Open(name)) return {name, *bytes, others};
  throw Error(ErrorKind::kInvalid, "file_not_found", name + " is not there.");
}

std::string_view Bundle::Text(const std::string& name) const {
  return AsText(others->Open(name).value_or(SharedBytes()).view);
}

}  // namespace rasterd
