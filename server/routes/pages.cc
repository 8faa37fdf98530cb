#include "server/routes/pages.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/parsing.h"
#include "proto/json/value.h"
#include "server/http/problem.h"

namespace rasterd {

size_t PageSizeOf(const HttpRequest& request, std::initializer_list<std::string_view> filters) {
  constexpr size_t kLargestPage = 1000;
  for (const auto& [name, value] : request.query) {
    if (name == "limit" || name == "cursor" || std::ranges::count(filters, name) != 0) continue;
    std::string others;
    for (const std::string_view filter : filters) others.append(filter).append(", ");
    throw BadRequest(
        fmt::format("This list takes {}limit and cursor, not {}.", others, Excerpt(name)));
  }
  const std::string limit = request.Query("limit").value_or("100");
  if (const auto count = ParseNumber<size_t>(limit, 1, SIZE_MAX))
    return std::min(*count, kLargestPage);
  throw BadRequest(fmt::format("limit takes a whole number from 1, not {}.", Excerpt(limit)));
}

}  // namespace rasterd
