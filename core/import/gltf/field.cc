#include "core/import/gltf/field.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/base/json_tree.h"
#include "core/base/text.h"
#include "core/import/bad_model.h"
#include "core/import/limits.h"

namespace rasterd::gltf {
namespace {

using nlohmann::json;

// Only errors need a pointer, so it is searched for and not carried along.
bool FindPointer(const json& from, const json* target, std::string& pointer) {
  if (&from == target) return true;
  if (!from.is_structured()) return false;
  for (const auto& item : from.items()) {
    ThrowIfStopped();
    if (!FindPointer(item.value(), target, pointer)) continue;
    pointer.insert(0, "/" + item.key());
    return true;
  }
  return false;
}

}  // namespace

Field Field::Child(const json* value, std::string_view key) const {
  // Every loop over the document comes by here.
  ThrowIfStopped();
  Field child = *this;
  child.value_ = value != nullptr && !value->is_null() ? value : nullptr;
  child.holder_ = value_;
  child.missing_key_ = key;
  return child;
}

Field Field::operator[](std::string_view key) const {
  if (!*this) return *this;
  if (!value_->is_object()) Fail("must be an object");
  const auto found = value_->find(key);
  return Child(found != value_->end() ? &*found : nullptr, key);
}

size_t Field::Size() const {
  if (*this && !value_->is_array()) Fail("must be a list");
  return *this ? value_->size() : 0;
}

std::vector<Field> Field::Items() const {
  std::vector<Field> items;
  for (size_t i = 0; i < Size(); ++i) items.push_back(Child(&(*value_)[i]));
  return items;
}

Field Field::At(const Field& index) const {
  const size_t position = index.IndexBelow(Size());
  return Child(&(*value_)[position]);
}

bool Field::Flag() const {
  if (*this && !value_->is_boolean()) Fail("must be true or false");
  return *this && value_->get<bool>();
}

std::string_view Field::Text() const {
  if (*this && !value_->is_string()) Fail("must be a string");
  return *this ? value_->get_ref<const std::string&>() : std::string_view();
}

double Field::Number(double fallback) const {
  if (*this && !value_->is_number()) Fail("must be a number");
  return *this ? value_->get<double>() : fallback;
}

size_t Field::Count() const {
  if (!*this) Fail("is missing");
  const double number = Number(0);
  if (number < 0 || number >= 0x1p40 || number != std::floor(number)) {
    Fail("must be a whole number, neither negative nor huge");
  }
  return static_cast<size_t>(number);
}

size_t Field::IndexBelow(size_t size) const {
  if (Count() >= size) Fail(fmt::format("is {}, and must be below {}", Count(), size));
  return Count();
}

std::vector<double> Field::Numbers() const {
  std::vector<double> numbers;
  for (const Field& item : Items()) numbers.push_back(item.Number(0));
  return numbers;
}

std::vector<double> Field::Numbers(std::vector<double> fallback) const {
  if (!*this) return fallback;
  if (Size() < fallback.size()) Fail(fmt::format("must have {} numbers", fallback.size()));
  return Numbers();
}

Vec3 Field::Vector(Vec3 fallback) const {
  const std::vector<double> v = Numbers({fallback.x, fallback.y, fallback.z});
  return {v[0], v[1], v[2]};
}

std::string Field::Json() const { return *this ? value_->dump() : "null"; }

void Field::Fail(std::string_view problem) const {
  std::string pointer = *this ? "" : "/" + std::string(missing_key_);
  FindPointer(*document_, *this ? value_ : holder_, pointer);
  throw BadModel(fmt::format("{} {}. Export the model again.",
                             pointer.empty() ? "The document" : pointer, problem));
}

std::shared_ptr<const json> ParseDocument(std::string_view text) {
  try {
    const auto tree = std::make_shared<const JsonTree<json>>(text, JsonRules{kModelNesting.most});
    return {tree, &tree->root};
  } catch (const JsonError& error) {
    if (error.fault == JsonError::Fault::kTooDeep)
      CheckLimit(kModelNesting.most + 1, kModelNesting);
    const std::string_view cause = error.what();
    constexpr size_t kMostQuoted = 200;
    throw BadModel(fmt::format("The glTF's JSON cannot be read ({}). Export the model again.",
                               cause.substr(cause.find(' ') + 1, kMostQuoted)));
  }
}

}  // namespace rasterd::gltf
