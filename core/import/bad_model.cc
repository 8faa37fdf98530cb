#include "core/import/bad_model.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/stopping.h"

namespace rasterd {

Error BadModel(const std::string& detail) { return {ErrorKind::kInvalid, "bad_model", detail}; }

Error BadModelAt(std::string_view text, const char* place, std::string_view detail) {
  ptrdiff_t feeds = 0;
  ptrdiff_t returns = 0;
  ForEachStretch(place - text.data(), [&](size_t begin, size_t end) {
    feeds += std::count(text.data() + begin, text.data() + end, '\n');
    returns += std::count(text.data() + begin, text.data() + end, '\r');
  });
  const ptrdiff_t breaks = std::max(feeds, returns);
  return BadModel(fmt::format("Line {}: {}", breaks + 1, detail));
}

}  // namespace rasterd
