#include "core/import/bad_model.h"

#include <fmt/core.h>

#include <algorithm>

namespace rasterd {

Error BadModel(const std::string& detail) { return {ErrorKind::kInvalid, "bad_model", detail}; }

Error BadModelAt(std::string_view text, const char* place, std::string_view detail) {
  const auto breaks =
      std::max(std::count(text.data(), place, '\n'), std::count(text.data(), place, '\r'));
  return BadModel(fmt::format("Line {}: {}", breaks + 1, detail));
}

}  // namespace rasterd
