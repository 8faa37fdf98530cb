#include "core/import/fbx/properties.h"

#include <algorithm>
#include <cmath>

#include "core/base/stopping.h"

namespace rasterd::fbx {

std::optional<double> Property::Number() const {
  const double number = record->Number(NAN, FirstValue());
  return std::isnan(number) ? std::nullopt : std::optional(number);
}

std::optional<Vec3> Property::Vector() const {
  const std::optional<double> x = Number();
  if (!x) return std::nullopt;
  return Vec3{*x, record->Number(*x, FirstValue() + 1), record->Number(*x, FirstValue() + 2)};
}

Properties::Properties(const Record& object, const Properties* defaults) : defaults_(defaults) {
  const Record& newer = object["Properties70"];
  StopCheck check;
  for (const Record& record : newer ? newer : object["Properties60"]) {
    check.Step();
    own_.push_back({record.String(), &record});
  }
  std::ranges::stable_sort(own_, [&](const Property& a, const Property& b) {
    check.Step();
    return a.name < b.name;
  });
}

const Property* Properties::FindOwn(std::string_view name) const {
  const auto found = std::ranges::lower_bound(own_, name, {}, &Property::name);
  return found != own_.end() && found->name == name ? &*found : nullptr;
}

const Property* Properties::Find(std::string_view name) const {
  const Property* own = FindOwn(name);
  return own != nullptr || defaults_ == nullptr ? own : defaults_->FindOwn(name);
}

double Properties::Number(std::string_view name, double absent) const {
  const Property* property = Find(name);
  return property != nullptr ? property->Number().value_or(absent) : absent;
}

Vec3 Properties::Vector(std::string_view name, Vec3 absent) const {
  const Property* property = Find(name);
  return property != nullptr ? property->Vector().value_or(absent) : absent;
}

std::string_view Properties::String(std::string_view name) const {
  const Property* property = Find(name);
  return property != nullptr ? property->String() : "";
}

}  // namespace rasterd::fbx
