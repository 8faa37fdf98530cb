#include "proto/json/value.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "proto/json/text.h"

namespace rasterd {

Value::Value(const Json& json, const Value& parent, std::string_view key, size_t index)
    : json_(&json), extras_(parent.extras_), parent_(&parent), key_(key), index_(index) {
  if (parent.array_ != nullptr) {
    array_ = parent.array_;
    place_ = parent.place_ + array_->axes[parent.axis_].stride * static_cast<ptrdiff_t>(index);
    axis_ = parent.axis_ + 1;
  } else if (json.is_binary()) {
    array_ = &extras_->arrays[json.get_binary().subtype()];
    place_ = array_->first;
  }
}

std::optional<double> Value::AnyNumber() const {
  if (array_ != nullptr) return IsList() ? std::nullopt : std::optional(array_->read(place_));
  return json_->is_number() ? std::optional(json_->get<double>()) : std::nullopt;
}

std::string Value::Describe() const {
  if (IsObject()) return "an object";
  if (IsList()) return Size() == 0 ? "an empty list" : fmt::format("a list of {}", Size());
  if (array_ != nullptr || (AnyNumber() && !AsNumber())) return fmt::format("{}", *AnyNumber());
  return json_->is_string() ? Excerpt(json_->get_ref<const std::string&>()) : json_->dump();
}

std::optional<bool> Value::AsBoolean() const {
  return json_->is_boolean() ? std::optional(json_->get<bool>()) : std::nullopt;
}

std::optional<double> Value::AsNumber() const {
  const std::optional<double> number = AnyNumber();
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::string> Value::AsText() const {
  if (json_->is_string()) return json_->get<std::string>();
  const auto& typed = extras_->setting_texts;
  if (typed.empty()) return std::nullopt;
  const auto found = typed.find(Pointer());
  return found != typed.end() ? std::optional(found->second) : std::nullopt;
}

bool Value::IsList() const {
  return array_ != nullptr ? axis_ < array_->axes.size() : json_->is_array();
}

size_t Value::Size() const {
  if (!IsList()) return 0;
  return array_ != nullptr ? array_->axes[axis_].size : json_->size();
}

Value Value::operator[](size_t index) const {
  return {array_ != nullptr ? *json_ : (*json_)[index], *this, "", index};
}

bool Value::IsObject() const { return json_->is_object(); }

std::optional<Value> Value::Member(std::string_view key) const {
  if (!json_->is_object()) return std::nullopt;
  for (const auto& [name, member] : json_->get_ref<const Json::object_t&>()) {
    if (name == key && !member.is_null()) return Value(member, *this, key, 0);
  }
  return std::nullopt;
}

std::vector<std::string_view> Value::MemberKeys() const {
  std::vector<std::string_view> keys;
  for (const auto& member : json_->get_ref<const Json::object_t&>())
    keys.emplace_back(member.first);
  return keys;
}

void Value::NoteFile(bool is_model) const {
  if (extras_->files != nullptr) {
    extras_->files->push_back({Pointer(), AsText().value_or(""), is_model});
  }
}

std::string Value::Dump() const {
  return json_->dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string Value::Pointer() const {
  if (parent_ == nullptr) return "";
  return parent_->Pointer() +
         (parent_->IsList() ? PointerStep(std::to_string(index_)) : PointerStep(key_));
}

Error Value::NotA(std::string_view allowed, std::string_view hint) const {
  return {ErrorKind::kInvalid, "invalid_value",
          fmt::format("{} must be {}, not {}.{}", PlaceName(Pointer()), allowed, Describe(), hint),
          Pointer()};
}

std::string PointerStep(std::string_view key) {
  return (Json::json_pointer() / std::string(key)).to_string();
}

std::string PlaceName(std::string_view pointer) {
  return std::string(pointer.empty() ? "The scene" : pointer);
}

std::string Excerpt(std::string_view text) {
  constexpr size_t kLongest = 60;
  return JsonString(text.substr(0, kLongest)) + (text.size() > kLongest ? "..." : "");
}

}  // namespace rasterd
