#include "core/import/gltf/field.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/base/text.h"

namespace rasterd::gltf {
namespace {

using nlohmann::json;

constexpr Remedy kConverted = {"bad_value", "{} is converted"};

// Languages with one kind of table write an empty list and an empty object alike.
bool IsEmptyTable(const json& value) { return value.is_structured() && value.empty(); }

}  // namespace

Field::operator bool() const { return !missing_ && !value_->is_null(); }

Field Field::Child(const json* value, std::string_view key) const {
  // Every loop over the document comes by here.
  ThrowIfStopped();
  Field child = *this;
  child.missing_ = value == nullptr;
  if (value != nullptr) child.value_ = value;
  child.key_ = key;
  return child;
}

Field Field::operator[](std::string_view key) const {
  if (!*this) return *this;
  if (!value_->is_object() && !IsEmptyTable(*value_)) Warn("must be an object", kIgnored);
  const auto found = value_->find(key);
  return Child(found != value_->end() ? &*found : nullptr, key);
}

size_t Field::Size() const {
  if (!*this || IsEmptyTable(*value_)) return 0;
  if (value_->is_array()) return value_->size();
  Warn("must be a list", kIgnored);
  return 0;
}

std::vector<Field> Field::Items() const {
  std::vector<Field> items;
  for (size_t i = 0, size = Size(); i < size; ++i) items.push_back(Child(&(*value_)[i], key_));
  return items;
}

Field Field::Muted() const {
  Field muted = *this;
  muted.defects_ = nullptr;
  return muted;
}

Field Field::At(const Field& index) const {
  const size_t position = index.IndexBelow(Size());
  return Child(&(*value_)[position], key_);
}

bool Field::Flag(bool fallback) const {
  if (!*this) return fallback;
  if (value_->is_boolean()) return value_->get<bool>();
  const bool yes = *value_ == 1 || *value_ == "true";
  const bool clear = yes || *value_ == 0 || *value_ == "false";
  Warn("must be true or false", clear ? kConverted : kIgnored);
  return clear ? yes : fallback;
}

std::string_view Field::Text() const {
  if (!*this) return {};
  if (value_->is_string()) return value_->get_ref<const std::string&>();
  Warn("must be a string", kIgnored);
  return {};
}

size_t Field::Choice(std::initializer_list<std::string_view> names) const {
  if (!*this) return 0;
  const std::string_view text = Text();
  const auto* found = std::ranges::find_if(
      names, [&](std::string_view name) { return IsKeyword(text, LowerCase(name)); });
  if (found == names.end()) {
    Warn(fmt::format("is the unknown {}", Quote(text)), kIgnored);
    return 0;
  }
  if (text != *found) Warn(fmt::format("must be spelled {}", *found), kConverted);
  return found - names.begin();
}

double Field::Number(double fallback) const {
  if (!*this) return fallback;
  if (value_->is_number()) return value_->get<double>();
  double number = 0;
  bool clear = false;
  if (const auto* text = value_->get_ptr<const std::string*>()) {
    const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), number);
    clear = error == std::errc() && end == text->data() + text->size() && std::isfinite(number);
  }
  Warn("must be a number", clear ? kConverted : kIgnored);
  return clear ? number : fallback;
}

size_t Field::Count() const {
  if (!*this) Fail(missing_ ? "is missing" : "is null");
  const double number = value_->is_number() ? value_->get<double>() : -1;
  if (number < 0 || number >= 0x1p40 || number != std::floor(number)) {
    Fail("must be a whole number, neither negative nor huge");
  }
  return static_cast<size_t>(number);
}

size_t Field::IndexBelow(size_t size) const {
  if (Count() >= size) Fail(fmt::format("is {}, and must be below {}", Count(), size));
  return Count();
}

std::optional<size_t> Field::OptionalIndex(size_t size, const Remedy& remedy) const {
  std::optional<size_t> index;
  if (*this) Attempt(remedy, [&] { index = IndexBelow(size); });
  return index;
}

std::vector<double> Field::Numbers(std::vector<double> fallback) const {
  if (!*this) return fallback;
  const std::vector<Field> items = Items();
  if (items.size() < fallback.size()) {
    Warn(fmt::format("must have {} numbers", fallback.size()), kIgnored);
    return fallback;
  }
  fallback.resize(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    // This is how JavaScript writes NaN.
    if (!items[i]) items[i].Warn("is null", {"bad_value", "its default is used"});
    fallback[i] = items[i].Number(fallback[i]);
  }
  return fallback;
}

Vec3 Field::Vector(Vec3 fallback) const {
  const std::vector<double> v = Numbers({fallback.x, fallback.y, fallback.z});
  return {v[0], v[1], v[2]};
}

std::string Field::Json() const { return *this ? value_->dump() : "null"; }

void Field::Refuse(std::string problem) const { throw defects_->Refusal(Flaw(std::move(problem))); }

}  // namespace rasterd::gltf
