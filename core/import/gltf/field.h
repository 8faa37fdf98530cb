#pragma once
#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/import/gltf/defects.h"
#include "core/math/vector.h"

namespace rasterd::gltf {

inline constexpr Remedy kIgnored = {"bad_value", "{} is ignored"};
inline constexpr Remedy kLeftOut = {"skipped_part"};

// A place in the document, which may be absent, as a member that is null is. A value of the wrong
// type gives a warning and counts as absent. Counts and indices are the exception: they throw a
// Defect. Threads may share only what throws.
class Field {
 public:
  // Both must outlive the fields.
  Field(const nlohmann::json& document, Defects& defects) : defects_(&defects), value_(&document) {}

  explicit operator bool() const;
  // `key` must outlive the result.
  Field operator[](std::string_view key) const;
  [[nodiscard]] Field Extension(std::string_view name) const { return (*this)["extensions"][name]; }
  [[nodiscard]] std::vector<Field> Items() const;
  [[nodiscard]] size_t Size() const;
  // The same place, with no warning from it or from below it. Refuse must not be called there.
  [[nodiscard]] Field Muted() const;
  // The item of this list whose position `index` holds.
  [[nodiscard]] Field At(const Field& index) const;

  [[nodiscard]] bool Flag(bool fallback = false) const;
  [[nodiscard]] std::string_view Text() const;
  // The position of the text among `names`, in any letter case; 0 if it is absent or none of them.
  [[nodiscard]] size_t Choice(std::initializer_list<std::string_view> names) const;
  [[nodiscard]] double Number(double fallback) const;
  [[nodiscard]] float Float(float fallback) const { return static_cast<float>(Number(fallback)); }
  // A whole number below 2^40, so that a few can be added and multiplied by a stride.
  [[nodiscard]] size_t Count() const;
  [[nodiscard]] size_t Count(size_t fallback) const { return *this ? Count() : fallback; }
  [[nodiscard]] size_t IndexBelow(size_t size) const;
  // An index that the picture can do without. Nothing if it is absent or, with a warning, wrong.
  [[nodiscard]] std::optional<size_t> OptionalIndex(size_t size, const Remedy& remedy) const;
  // At least as many as `fallback` has. It stands in for each one that is no number.
  [[nodiscard]] std::vector<double> Numbers(std::vector<double> fallback = {}) const;
  [[nodiscard]] Vec3 Vector(Vec3 fallback) const;
  [[nodiscard]] std::string Json() const;

  // In these, `problem` continues a sentence that starts with the place.
  [[nodiscard]] Defect Flaw(std::string problem) const { return {Where(), std::move(problem)}; }
  [[noreturn]] void Fail(std::string problem) const { throw Flaw(std::move(problem)); }
  // For a fault that Attempt must not pass over.
  [[noreturn]] void Refuse(std::string problem) const;
  void Warn(std::string problem, const Remedy& remedy) const {
    Warn(Flaw(std::move(problem)), remedy);
  }
  // Of a defect elsewhere that affects this part.
  void Warn(const Defect& defect, const Remedy& remedy) const {
    if (defects_ != nullptr) defects_->Add(defect, Where(), key_, remedy);
  }

  // Runs `read`, which reads this part. A Defect in it becomes a warning.
  template <class Read>
  void Attempt(const Remedy& remedy, const Read& read) const {
    try {
      read();
    } catch (const Defect& defect) {
      Warn(defect, remedy);
    }
  }

 private:
  [[nodiscard]] Field Child(const nlohmann::json* value, std::string_view key) const;
  [[nodiscard]] Place Where() const { return {value_, std::string(missing_ ? key_ : "")}; }

  Defects* defects_;
  const nlohmann::json* value_;  // for a missing field, the nearest one above it
  bool missing_ = false;
  std::string_view key_;  // an item has that of its list
};

}  // namespace rasterd::gltf
