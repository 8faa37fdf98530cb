#pragma once
#include <array>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/math/vector.h"

namespace rasterd::gltf {

// A place in the document, which may be absent. A value of the wrong type is an Error that gives
// its JSON Pointer; an absent one gives the fallback, or an Error where there is none.
class Field {
 public:
  // The document must outlive its fields.
  explicit Field(const nlohmann::json& document) : document_(&document), value_(&document) {}

  explicit operator bool() const { return value_ != nullptr; }
  // `key` must outlive the result.
  Field operator[](std::string_view key) const;
  [[nodiscard]] Field Extension(std::string_view name) const { return (*this)["extensions"][name]; }
  [[nodiscard]] std::vector<Field> Items() const;
  [[nodiscard]] size_t Size() const;
  // The item of this list whose position `index` holds.
  [[nodiscard]] Field At(const Field& index) const;

  [[nodiscard]] bool Flag() const;
  [[nodiscard]] std::string_view Text() const;
  [[nodiscard]] double Number(double fallback) const;
  [[nodiscard]] float Float(float fallback) const { return static_cast<float>(Number(fallback)); }
  // A whole number below 2^40, so that a few can be added and multiplied by a stride.
  [[nodiscard]] size_t Count() const;
  [[nodiscard]] size_t Count(size_t fallback) const { return *this ? Count() : fallback; }
  [[nodiscard]] size_t IndexBelow(size_t size) const;
  [[nodiscard]] std::vector<double> Numbers() const;
  // At least as many as `fallback` has.
  [[nodiscard]] std::vector<double> Numbers(std::vector<double> fallback) const;
  [[nodiscard]] Vec3 Vector(Vec3 fallback) const;
  [[nodiscard]] std::string Json() const;

  // `problem` continues a sentence that starts with the place.
  [[noreturn]] void Fail(std::string_view problem) const;

 private:
  [[nodiscard]] Field Child(const nlohmann::json* value, std::string_view key = {}) const;

  const nlohmann::json* document_;
  const nlohmann::json* value_;
  // For an absent field: the nearest value above it, and the key that this lacks.
  const nlohmann::json* holder_ = nullptr;
  std::string_view missing_key_;
};

std::shared_ptr<const nlohmann::json> ParseDocument(std::string_view text);

}  // namespace rasterd::gltf
