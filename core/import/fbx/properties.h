#pragma once
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/import/fbx/record.h"
#include "core/math/vector.h"

namespace rasterd::fbx {

struct Property {
  std::string_view name;
  const Record* record;

  [[nodiscard]] std::optional<double> Number() const;
  // A single number counts for all three.
  [[nodiscard]] std::optional<Vec3> Vector() const;
  [[nodiscard]] std::string_view String() const { return record->String(FirstValue()); }

 private:
  // Version 7 has one more word before the values than version 6.
  [[nodiscard]] size_t FirstValue() const { return record->name == "P" ? 4 : 3; }
};

// The named values of an object, over those of its kind's template.
class Properties {
 public:
  Properties() = default;
  // `defaults` may be null, and must outlive this.
  Properties(const Record& object, const Properties* defaults);

  // Sorted by name.
  [[nodiscard]] std::span<const Property> Own() const { return own_; }
  // Both give null if there is none.
  [[nodiscard]] const Property* FindOwn(std::string_view name) const;
  [[nodiscard]] const Property* Find(std::string_view name) const;

  [[nodiscard]] double Number(std::string_view name, double absent) const;
  [[nodiscard]] Vec3 Vector(std::string_view name, Vec3 absent = {0, 0, 0}) const;
  [[nodiscard]] std::string_view String(std::string_view name) const;

 private:
  std::vector<Property> own_;
  const Properties* defaults_ = nullptr;
};

}  // namespace rasterd::fbx
