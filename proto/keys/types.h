#pragma once
#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/math/color.h"
#include "core/math/matrix.h"
#include "proto/keys/keys.h"
#include "proto/limits.h"

// The types of values that many keys share. keys.h says what a type is.
namespace rasterd {

Json SchemaOfType(std::string_view type);
Json PatternSchema(std::string_view pattern);
Json AnyOf(const std::vector<Json>& schemas);
// A list of `least` to `most` elements; with `most` 0, of any number from `least`.
Json ListSchema(const Json& element, size_t least = 0, size_t most = 0);

struct BooleanType {
  static bool Read(const Value& value);
  static Json Schema() { return SchemaOfType("boolean"); }
  static Json Write(bool value) { return value; }
};

struct TextType {
  static std::string Read(const Value& value);
  static Json Schema() { return SchemaOfType("string"); }
};

struct FileType : TextType {
  static std::string Read(const Value& value) {
    value.NoteFile();
    return TextType::Read(value);
  }
};

struct NumberType {
  static constexpr double kUnbounded = std::numeric_limits<double>::infinity();

  double low = -kUnbounded;
  double high = kUnbounded;
  bool above_low = false;  // `low` itself is not allowed
  bool below_high = false;
  bool whole = false;

  [[nodiscard]] double Read(const Value& value) const;
  [[nodiscard]] Json Schema() const;
  static Json Write(double value) { return JsonNumber(value); }
};

inline constexpr NumberType kAnyNumber = {};
inline constexpr NumberType kPositive = {.low = 0, .above_low = true};
inline constexpr NumberType kFraction = {.low = 0, .high = 1};

constexpr NumberType WholeNumber(double low, double high) {
  return {.low = low, .high = high, .whole = true};
}

// Fills `numbers` from a list of exactly that many.
void ReadNumbers(const Value& value, std::span<double> numbers, const NumberType& type = {});

struct VectorType {
  bool is_direction = false;  // so it may not be zero

  [[nodiscard]] Vec3 Read(const Value& value) const;
  static Json Schema() { return ListSchema(kAnyNumber.Schema(), 3, 3); }
  static Json Write(Vec3 value) { return JsonVector(value); }
};

inline constexpr VectorType kVector = {};
inline constexpr VectorType kDirection = {.is_direction = true};

// Written in sRGB, and read into linear light.
struct ColorType {
  static Color Read(const Value& value);
  static Json Schema();
};

// A list of rows. A flat list is column-major for 4x4, as in OpenGL, and row-major for 3x3, as in
// OpenCV.
struct MatrixType {
  size_t side = 4;
  bool affine = false;

  [[nodiscard]] Mat4 Read(const Value& value) const;
  [[nodiscard]] Json Schema() const;
  [[nodiscard]] Json Write(const Mat4& matrix) const;
};

inline constexpr MatrixType kAffineMatrix = {.affine = true};

// The position of the value among `names`, in any letter case.
size_t ReadChoice(const Value& value, std::span<const std::string_view> names);
Json ChoiceSchema(std::span<const std::string_view> names);

// The names of an enum's values, in its order.
template <class Enum>
struct ChoiceType {
  std::vector<std::string_view> names;

  [[nodiscard]] Enum Read(const Value& value) const {
    return static_cast<Enum>(ReadChoice(value, names));
  }
  [[nodiscard]] Json Schema() const { return ChoiceSchema(names); }
  [[nodiscard]] Json Write(Enum value) const { return names[static_cast<size_t>(value)]; }
};

template <class ElementType>
struct ListType {
  ElementType element;
  SceneLimit limit;

  [[nodiscard]] auto Read(const Value& value) const {
    if (!value.IsList()) throw value.NotA("a list, in square brackets");
    if (value.Size() > limit.most) throw LimitError(limit, value.Pointer());
    std::vector<decltype(element.Read(value))> list;
    list.reserve(value.Size());
    for (size_t i = 0; i < value.Size(); ++i) list.push_back(element.Read(value[i]));
    return list;
  }
  [[nodiscard]] Json Schema() const { return ListSchema(element.Schema(), 0, limit.most); }
};

}  // namespace rasterd
