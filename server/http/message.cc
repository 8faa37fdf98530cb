#include "server/http/message.h"

#include <algorithm>
#include <cstdlib>

#include "core/base/text.h"
#include "core/base/uri.h"
#include "server/system/shared_bytes.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

// Boost.URL came with Boost 1.81, and Debian 12 builds with 1.74.
std::string DecodeQueryText(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return PercentDecode(spaced);
}

// Removes a quoted string from the front of `text`.
std::string TakeQuoted(std::string_view& text) {
  std::string value;
  size_t i = 1;
  for (; i < text.size() && text[i] != '"'; ++i) {
    // Browsers leave the backslashes of a Windows path as they are.
    if (text.substr(i, 2) == "\\\"" || text.substr(i, 2) == "\\\\") ++i;
    value += text[i];
  }
  text.remove_prefix(i);
  return value;
}

}  // namespace

void HttpRequest::SetTarget(std::string_view target) {
  path = PercentDecode(TakeUntil(target, "?"));
  while (!target.empty()) {
    std::string_view parameter = TakeUntil(target, "&");
    if (parameter.empty()) continue;
    const std::string_view name = TakeUntil(parameter, "=");
    query.emplace_back(DecodeQueryText(name), DecodeQueryText(parameter));
  }
}

void HttpRequest::AddHeader(std::string_view name, std::string_view value) {
  const auto [header, added] = headers.try_emplace(LowerCase(name), value);
  if (!added) header->second.append(", ").append(value);
}

std::string_view HttpRequest::Header(std::string_view lower_case_name) const {
  const auto header = headers.find(lower_case_name);
  return header == headers.end() ? std::string_view() : header->second;
}

std::optional<std::string> HttpRequest::Query(std::string_view name) const {
  std::optional<std::string> last;
  for (const auto& [key, value] : query) {
    if (key == name) last = value;
  }
  return last;
}

uint64_t HttpResponse::BodySize() const {
  uint64_t size = body.view.size();
  for (const SharedBytes& piece : rest) size += piece.view.size();
  return size;
}

HttpResponse JsonResponse(std::string json, int status) {
  return {status, "application/json", OwnText(std::move(json) + "\n")};
}

std::string MediaTypeOfOutput(std::string_view name) {
  if (name.ends_with(".png")) return "image/png";
  if (name.ends_with(".jpg")) return "image/jpeg";
  if (name.ends_with(".webp")) return "image/webp";
  if (name.ends_with(".json")) return "application/json";
  return "application/octet-stream";
}

HeaderValue::HeaderValue(std::string_view text)
    : token(LowerCase(TrimSpaces(TakeUntil(text, ";")))) {
  while (!text.empty()) {
    std::string& value = parameters[LowerCase(TrimSpaces(TakeUntil(text, "=")))];
    text = TrimSpaces(text);
    if (text.starts_with('"')) {
      value = TakeQuoted(text);
      TakeUntil(text, ";");
    } else {
      value = TrimSpaces(TakeUntil(text, ";"));
    }
  }
}

bool PrefersJson(std::string_view accept) {
  double json_weight = 0;
  double file_weight = 0;
  while (!accept.empty()) {
    HeaderValue choice(TakeUntil(accept, ","));
    const double weight = ParseNumber(choice.parameters["q"], 0.0, 1.0).value_or(1);
    if (choice.token == "application/json") {
      json_weight = weight;
    } else if (!choice.token.starts_with("text/") && !choice.token.ends_with("+json")) {
      file_weight = std::max(file_weight, weight);
    }
  }
  return json_weight > file_weight;
}

}  // namespace rasterd
