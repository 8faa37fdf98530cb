#pragma once
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rasterd {

enum class PlyType : uint8_t {
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kFloat,
  kDouble
};

size_t SizeOf(PlyType type);

struct PlyProperty {
  std::string name;  // in lower case
  PlyType type;
  std::optional<PlyType> count_type;  // for a list
};

struct PlyElement {
  static constexpr size_t kAbsent = SIZE_MAX;

  std::string name;  // in lower case
  size_t count = 0;
  std::vector<PlyProperty> properties;

  // The number of the first of these properties that is there, as a single value or as a list.
  [[nodiscard]] size_t Scalar(std::initializer_list<std::string_view> names) const;
  [[nodiscard]] size_t List(std::initializer_list<std::string_view> names) const;
};

enum class PlyEncoding { kAscii, kLittleEndian, kBigEndian };

struct PlyHeader {
  PlyEncoding encoding = PlyEncoding::kAscii;
  std::vector<PlyElement> elements;
  std::vector<std::string_view> textures;
  std::string_view body;
};

PlyHeader ParsePlyHeader(std::string_view text);

}  // namespace rasterd
