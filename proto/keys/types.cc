#include "proto/keys/types.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/base/text.h"
#include "proto/keys/suggest.h"

namespace rasterd {
namespace {

// As in CSS.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kColorNames = {{
    {"transparent", "#00000000"},
    {"black", "#000000"},
    {"gray", "#808080"},
    {"grey", "#808080"},
    {"white", "#ffffff"},
    {"red", "#ff0000"},
    {"green", "#008000"},
    {"blue", "#0000ff"},
    {"yellow", "#ffff00"},
}};

std::optional<Color> ParseColor(std::string_view text) {
  for (const auto& [name, hex] : kColorNames) {
    if (text == name) text = hex;
  }
  if (!text.starts_with('#')) return std::nullopt;
  text.remove_prefix(1);
  const size_t digits = text.size() > 4 ? 2 : 1;
  if (text.size() != 3 * digits && text.size() != 4 * digits) return std::nullopt;
  std::array<uint8_t, 4> bytes = {0, 0, 0, 255};
  for (size_t i = 0; i * digits < text.size(); ++i) {
    const char* const end = text.data() + (i + 1) * digits;
    if (std::from_chars(end - digits, end, bytes[i], 16).ptr != end) return std::nullopt;
    if (digits == 1) bytes[i] *= 17;
  }
  return ColorFromSrgb(Rgba8{bytes[0], bytes[1], bytes[2], bytes[3]});
}

std::string Allowed(const NumberType& type) {
  std::string text = type.whole ? "a whole number" : "a number";
  const bool has_low = std::isfinite(type.low);
  const bool has_high = std::isfinite(type.high);
  if (has_low && has_high && !type.above_low && !type.below_high) {
    return fmt::format("{} from {} to {}", text, type.low, type.high);
  }
  if (has_low) text += fmt::format(" {} {}", type.above_low ? "above" : "of at least", type.low);
  if (has_high) text += fmt::format(" and {} {}", type.below_high ? "below" : "at most", type.high);
  return text;
}

}  // namespace

Json SchemaOfType(std::string_view type) { return {{"type", type}}; }

Json PatternSchema(std::string_view pattern) { return {{"type", "string"}, {"pattern", pattern}}; }

Json AnyOf(const std::vector<Json>& schemas) { return {{"anyOf", schemas}}; }

Json ListSchema(const Json& element, size_t least, size_t most) {
  Json schema = {{"type", "array"}, {"items", element}};
  if (least > 0) schema["minItems"] = least;
  if (most > 0) schema["maxItems"] = most;
  return schema;
}

bool BooleanType::Read(const Value& value) {
  if (const std::optional<bool> flag = value.AsBoolean()) return *flag;
  // Python's False in a query, for one.
  const std::string text = LowerCase(value.AsText().value_or(""));
  if (text != "true" && text != "false") throw value.NotA("true or false");
  return text == "true";
}

std::string TextType::Read(const Value& value) {
  std::string text = value.AsText().value_or("");
  if (text.empty() || text.find('\0') != std::string::npos) throw value.NotA("a name in quotes");
  return text;
}

double NumberType::Read(const Value& value) const {
  const std::optional<double> number = value.AsNumber();
  if (!number || (above_low ? *number <= low : *number < low) ||
      (below_high ? *number >= high : *number > high) ||
      (whole && std::floor(*number) != *number)) {
    throw value.NotA(Allowed(*this));
  }
  return *number;
}

Json NumberType::Schema() const {
  Json schema = SchemaOfType(whole ? "integer" : "number");
  if (std::isfinite(low)) schema[above_low ? "exclusiveMinimum" : "minimum"] = JsonNumber(low);
  if (std::isfinite(high)) schema[below_high ? "exclusiveMaximum" : "maximum"] = JsonNumber(high);
  return schema;
}

void ReadNumbers(const Value& value, std::span<double> numbers, const NumberType& type) {
  if (value.Size() != numbers.size()) {
    throw value.NotA(fmt::format("a list of {} numbers", numbers.size()));
  }
  for (size_t i = 0; i < numbers.size(); ++i) {
    // NumPy writes a column vector as [[x], [y], [z]].
    const Value element = value[i];
    numbers[i] = element.Size() == 1 ? type.Read(element[0]) : type.Read(element);
  }
}

Vec3 VectorType::Read(const Value& value) const {
  std::array<double, 3> numbers{};
  ReadNumbers(value, numbers);
  const Vec3 vector = {numbers[0], numbers[1], numbers[2]};
  if (is_direction && !std::isnormal(Length(vector))) {
    throw value.NotA("a direction", " Its length is zero, or out of range.");
  }
  return vector;
}

Color ColorType::Read(const Value& value) {
  if (value.Size() == 3 || value.Size() == 4) {
    std::array<double, 4> srgb = {0, 0, 0, 1};
    ReadNumbers(value, std::span(srgb).first(value.Size()), kFraction);
    return ColorFromSrgb(srgb[0], srgb[1], srgb[2], srgb[3]);
  }
  if (const auto color = ParseColor(LowerCase(value.AsText().value_or("")))) return *color;
  throw value.NotA(R"(a colour: "#rgb", "#rrggbb", "#rrggbbaa", a name such as "white", or )"
                   "three or four numbers from 0 to 1");
}

Json ColorType::Schema() {
  std::vector<std::string_view> names;
  for (const auto& entry : kColorNames) names.push_back(entry.first);
  return AnyOf({PatternSchema("^#([0-9a-fA-F]{3,4}|([0-9a-fA-F]{2}){3,4})$"), ChoiceSchema(names),
                ListSchema(kFraction.Schema(), 3, 4)});
}

Mat4 MatrixType::Read(const Value& value) const {
  Mat4 matrix;
  if (value.Size() == side * side) {
    for (size_t i = 0; i < value.Size(); ++i)
      matrix[i / side][i % side] = kAnyNumber.Read(value[i]);
    if (side == 4) matrix = Transpose(matrix);
  } else if (value.Size() == side) {
    for (size_t r = 0; r < side; ++r) ReadNumbers(value[r], std::span(matrix[r]).first(side));
  } else {
    throw value.NotA(
        fmt::format("{0} rows of {0} numbers, or a flat list of {1}", side, side * side));
  }
  if (!affine) return matrix;
  // Inverting a pose in floats leaves its last row a little off.
  const std::array<double, 4> last = std::exchange(matrix[3], {0, 0, 0, 1});
  if (std::abs(last[0]) + std::abs(last[1]) + std::abs(last[2]) + std::abs(last[3] - 1) < 1e-5) {
    return matrix;
  }
  throw Error(ErrorKind::kInvalid, "invalid_value",
              fmt::format("{} is singular or transposed: its last row must be 0, 0, 0, 1, not {}, "
                          "{}, {}, {}. A list of lists holds rows, and a flat list holds columns.",
                          value.Pointer(), last[0], last[1], last[2], last[3]),
              value.Pointer());
}

Json MatrixType::Schema() const {
  const Json number = kAnyNumber.Schema();
  return AnyOf({ListSchema(ListSchema(number, side, side), side, side),
                ListSchema(number, side * side, side * side)});
}

Json MatrixType::Write(const Mat4& matrix) const {
  Json rows;
  for (size_t r = 0; r < side; ++r) {
    for (size_t c = 0; c < side; ++c) rows[r][c] = JsonNumber(matrix[r][c]);
  }
  return rows;
}

size_t ReadChoice(const Value& value, std::span<const std::string_view> names) {
  const std::string text = LowerCase(value.AsText().value_or(""));
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) throw value.NotA(Alternatives(names), Suggestion(text, names));
  return found - names.begin();
}

Json ChoiceSchema(std::span<const std::string_view> names) {
  return {{"enum", std::vector(names.begin(), names.end())}};
}

}  // namespace rasterd
