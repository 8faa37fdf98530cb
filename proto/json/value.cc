#include "proto/json/value.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "proto/json/text.h"

namespace rasterd {
namespace {

std::string Describe(const Json& json) {
  if (json.is_object()) return "an object";
  if (json.is_array())
    return json.empty() ? "an empty list" : fmt::format("a list of {}", json.size());
  return json.is_string() ? Excerpt(json.get_ref<const std::string&>()) : json.dump();
}

}  // namespace

std::optional<bool> Value::AsBoolean() const {
  return json_->is_boolean() ? std::optional(json_->get<bool>()) : std::nullopt;
}

std::optional<double> Value::AsNumber() const {
  return json_->is_number() ? std::optional(json_->get<double>()) : std::nullopt;
}

std::optional<std::string> Value::AsText() const {
  if (json_->is_string()) return json_->get<std::string>();
  if (setting_texts_->empty()) return std::nullopt;
  const auto found = setting_texts_->find(Pointer());
  return found != setting_texts_->end() ? std::optional(found->second) : std::nullopt;
}

bool Value::IsList() const { return json_->is_array(); }

size_t Value::Size() const { return json_->is_array() ? json_->size() : 0; }

Value Value::operator[](size_t index) const { return {(*json_)[index], *this, "", index}; }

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
          fmt::format("{} must be {}, not {}.{}", PlaceName(Pointer()), allowed, Describe(*json_),
                      hint),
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
