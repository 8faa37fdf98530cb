#include "server/http/preconditions.h"

#include <algorithm>

#include "core/base/parsing.h"
#include "server/http/problem.h"

namespace rasterd {

bool ClientHolds(const HttpRequest& request, std::string_view tag) {
  return !tag.empty() && request.Header("if-none-match").find(tag) != std::string_view::npos;
}

void CheckIfMatch(const HttpRequest& request, std::string_view tag) {
  std::string_view wanted = request.Header("if-match");
  if (wanted.empty() || wanted == "*") return;
  while (!wanted.empty() && !tag.empty()) {
    if (TrimSpaces(TakeUntil(wanted, ",")) == tag) return;
  }
  throw Refuse(Refusal::kConditionFailed, "If-Match names no ETag that this has.");
}

void CheckMayDelete(const HttpRequest& request, std::string_view tag) {
  CheckIfMatch(request, tag);
  if (request.Header("if-none-match") == "*" || ClientHolds(request, tag)) {
    throw Refuse(Refusal::kConditionFailed, "This exists, and If-None-Match rules it out.");
  }
}

HttpResponse ApplyConditions(const HttpRequest& request, HttpResponse response) {
  if (response.error) return response;
  const auto tag = std::ranges::find(response.headers, "ETag", &NamedTexts::value_type::first);
  CheckIfMatch(request, tag == response.headers.end() ? std::string_view() : tag->second);
  if (request.Header("if-none-match") != "*") return response;
  return {304, "", {}, std::move(response.headers)};
}

}  // namespace rasterd
