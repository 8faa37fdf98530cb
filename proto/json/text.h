#pragma once
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "core/math/vector.h"
#include "proto/json/value.h"

// Writes trees as the JSON of answers. Unlike Json::dump, it keeps a vector or a record on one
// line, and gives each number its shortest digits. The text is valid UTF-8: other bytes become
// U+FFFD.
namespace rasterd {

enum class Layout {
  kOneLine,
  kAsciiLine,  // with everything but printable ASCII escaped
  kIndented,   // a line for each member or element of the root
};

std::string JsonText(const Json& json, Layout layout = Layout::kOneLine);
std::string JsonString(std::string_view text, Layout layout = Layout::kOneLine);
// The shortest digits that read back as the same number; null if it is not finite.
std::string NumberText(double number);

// An integer if the number is whole, so that Json::dump too writes 35 and not 35.0.
Json JsonNumber(double number);
Json JsonVector(Vec3 vector);

// The next three give leaves that hold finished JSON. Only JsonText can write those.
Json Verbatim(std::string_view json);
// Without the digits that widening a float adds.
Json JsonFloat(float number);
// A list that grows with the input: only one element is ever a tree.
Json LongList(size_t size, const std::function<Json(size_t index)>& element,
              Layout layout = Layout::kIndented, Layout element_layout = Layout::kOneLine);

}  // namespace rasterd
