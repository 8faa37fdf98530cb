#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/math/vector.h"

// Composes JSON as text, so that a manifest of many views needs no tree in memory. The result is
// valid UTF-8: other bytes become U+FFFD.
namespace rasterd {

std::string JsonString(std::string_view text);
// With everything but printable ASCII escaped.
std::string JsonAsciiString(std::string_view text);
// The shortest digits that read back as the same number; null if it is not finite.
std::string JsonNumber(double number);
std::string JsonVector(Vec3 vector);

enum class Layout { kOneLine, kIndented };

// The elements are JSON.
std::string JsonList(const std::vector<std::string>& elements, Layout layout = Layout::kOneLine);

class JsonObject {
 public:
  JsonObject& Add(std::string_view key, std::string_view json);
  JsonObject& AddString(std::string_view key, std::string_view text) {
    return Add(key, JsonString(text));
  }
  JsonObject& AddNumber(std::string_view key, double number) {
    return Add(key, JsonNumber(number));
  }
  JsonObject& AddCount(std::string_view key, uint64_t count) {
    return Add(key, std::to_string(count));
  }

  [[nodiscard]] std::string Text(Layout layout = Layout::kOneLine) const;

 private:
  std::vector<std::string> members_;
};

// The same JSON, with each member and element on a line of its own.
std::string Reindent(std::string_view json);

}  // namespace rasterd
