#include "proto/json/text.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>

#include "core/base/buffer.h"
#include "core/base/error.h"

namespace rasterd {
namespace {

std::string Dump(const Json& leaf, Layout layout) {
  return leaf.dump(-1, ' ', layout == Layout::kAsciiLine, Json::error_handler_t::replace);
}

void AppendIndented(std::string_view lines, std::string& text) {
  for (size_t end = 0; (end = lines.find('\n')) != std::string_view::npos;) {
    text.append(lines.substr(0, end)).append("\n  ");
    lines.remove_prefix(end + 1);
  }
  text += lines;
}

// What comes before a member or an element.
std::string_view Separator(bool is_first, Layout layout) {
  if (layout == Layout::kIndented) return is_first ? "\n  " : ",\n  ";
  return is_first ? "" : ", ";
}

// NOLINTNEXTLINE(misc-no-recursion): the trees are our own, and a few levels deep
void Append(const Json& json, Layout layout, std::string& text) {
  if (json.is_binary()) return AppendIndented(AsText(json.get_binary()), text);
  if (!json.is_structured()) {
    text += json.is_number_float() ? NumberText(json.get<double>()) : Dump(json, layout);
    return;
  }
  const bool indented = layout == Layout::kIndented && !json.empty();
  text += json.is_object() ? '{' : '[';
  for (auto part = json.begin(); part != json.end(); ++part) {
    text += Separator(part == json.begin(), layout);
    if (json.is_object()) text.append(JsonString(part.key(), layout)).append(": ");
    Append(*part, indented ? Layout::kOneLine : layout, text);
  }
  if (indented) text += '\n';
  text += json.is_object() ? '}' : ']';
}

}  // namespace

std::string JsonText(const Json& json, Layout layout) {
  std::string text;
  Append(json, layout, text);
  return text;
}

std::string JsonString(std::string_view text, Layout layout) { return Dump(text, layout); }

std::string NumberText(double number) {
  // Adding zero turns -0 into 0.
  return std::isfinite(number) ? fmt::format("{}", number + 0.0) : "null";
}

Json JsonNumber(double number) {
  constexpr double kFirstWithExponent = 1e16;  // in NumberText
  if (std::abs(number) < kFirstWithExponent && number == std::floor(number)) {
    return static_cast<int64_t>(number);
  }
  return number;
}

Json JsonVector(Vec3 vector) {
  return {JsonNumber(vector.x), JsonNumber(vector.y), JsonNumber(vector.z)};
}

// JSON has no binary values, so that kind of leaf is free for this use.
Json Verbatim(std::string_view json) {
  return Json::binary(Json::binary_t::container_type(json.begin(), json.end()));
}

Json JsonFloat(float number) {
  return std::isfinite(number) ? Verbatim(fmt::format("{}", number)) : Json();
}

Json LongList(size_t size, const std::function<Json(size_t)>& element, Layout layout,
              Layout element_layout) {
  std::string text = "[";
  for (size_t i = 0; i < size; ++i) {
    ThrowIfStopped();
    text += Separator(i == 0, layout);
    AppendIndented(JsonText(element(i), element_layout), text);
  }
  return Verbatim(text.append(layout == Layout::kIndented && size > 0 ? "\n]" : "]"));
}

}  // namespace rasterd
