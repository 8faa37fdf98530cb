#include "proto/json/text.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace rasterd {
namespace {

using Json = nlohmann::ordered_json;

std::string Quote(std::string_view text, bool ascii) {
  return Json(text).dump(-1, ' ', ascii, Json::error_handler_t::replace);
}

std::string Enclose(char open, const std::vector<std::string>& parts, char close, Layout layout) {
  const bool indented = layout == Layout::kIndented && !parts.empty();
  std::string text(1, open);
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += indented ? "," : ", ";
    if (indented) text += "\n  ";
    for (const char c : part) {
      text += c;
      if (c == '\n') text += "  ";
    }
  }
  if (indented) text += '\n';
  text += close;
  return text;
}

}  // namespace

std::string JsonString(std::string_view text) { return Quote(text, false); }

std::string JsonAsciiString(std::string_view text) { return Quote(text, true); }

std::string JsonNumber(double number) {
  // Adding zero turns -0 into 0.
  return std::isfinite(number) ? fmt::format("{}", number + 0.0) : "null";
}

std::string JsonVector(Vec3 vector) {
  return JsonList({JsonNumber(vector.x), JsonNumber(vector.y), JsonNumber(vector.z)});
}

std::string JsonList(const std::vector<std::string>& elements, Layout layout) {
  return Enclose('[', elements, ']', layout);
}

JsonObject& JsonObject::Add(std::string_view key, std::string_view json) {
  members_.push_back(fmt::format("{}: {}", JsonString(key), json));
  return *this;
}

std::string JsonObject::Text(Layout layout) const { return Enclose('{', members_, '}', layout); }

std::string Reindent(std::string_view json) { return Json::parse(json).dump(2); }

}  // namespace rasterd
