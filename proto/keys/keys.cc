#include "proto/keys/keys.h"

#include <fmt/core.h>

#include <algorithm>

#include "proto/keys/key_home.h"
#include "proto/keys/suggest.h"

namespace rasterd {
namespace {

std::string HintFor(std::string_view key, const std::string& pointer,
                    std::span<const std::string_view> known) {
  // It is spelt much like "normals", and means something else.
  if (key.starts_with("normali")) {
    return R"( The default camera fits the scene at any size; an object's "scale" resizes it.)";
  }
  const std::string home = SuggestionByMeaning(key, known).empty() ? HomeOfKey(key, pointer) : "";
  return home.empty() ? Suggestion(key, known) : fmt::format(" That key belongs at {}.", home);
}

}  // namespace

Keys::Keys(const Value& object) : mode_(Mode::kRead), object_(&object) {
  ThrowIfStopped();
  if (!object.IsObject()) throw object.NotA("an object, in braces");
}

bool Keys::Has(std::string_view key) const {
  return mode_ == Mode::kRead && object_->Member(key).has_value();
}

void Keys::Exclude(std::string_view key, std::string_view other) {
  if (!Has(key) || !Has(other)) return;
  Refuse(PointerStep(key), "conflicting_keys",
         fmt::format("cannot stand beside \"{}\". Keep one of them.", other));
}

void Keys::Refuse(std::string_view path, std::string_view code, std::string_view problem) {
  if (mode_ != Mode::kRead || refusal_) return;
  const std::string pointer = object_->Pointer() + std::string(path);
  refusal_.emplace(ErrorKind::kInvalid, std::string(code),
                   fmt::format("{} {}", PlaceName(pointer), problem), pointer);
}

bool Keys::Knows(std::string_view key) const {
  return std::ranges::find(known_, key) != known_.end();
}

std::optional<std::string_view> Keys::FirstUnknown() const {
  for (const std::string_view key : object_->MemberKeys()) {
    if (!Knows(key)) return key;
  }
  return std::nullopt;
}

void Keys::Finish(std::string_view hint) const {
  if (const std::optional<std::string_view> key = FirstUnknown()) {
    const std::string place = object_->Pointer();
    throw Error(
        ErrorKind::kInvalid, "unknown_key",
        fmt::format("{} has the unknown key {}.{} It may have {}.", PlaceName(place), Excerpt(*key),
                    hint.empty() ? HintFor(*key, place, known_) : hint, Alternatives(known_)),
        place + PointerStep(*key));
  }
  if (refusal_) throw Error(*refusal_);
}

Json Keys::Schema() const {
  Json schema = {{"type", "object"}, {"properties", members_}};
  if (!required_.empty()) schema["required"] = required_;
  schema["additionalProperties"] = false;
  return schema;
}

void Keys::Require(std::string_view key, std::string_view description) {
  required_.push_back(key);
  if (mode_ == Mode::kRead && !Has(key)) {
    Refuse(PointerStep(key), "missing_key", fmt::format("is missing. {}", description));
  }
}

void Keys::Describe(std::string_view key, Json schema, std::string_view description,
                    const std::optional<Json>& default_value) {
  schema["description"] = description;
  const bool required = !required_.empty() && required_.back() == key;
  if (default_value && !required) schema["default"] = *default_value;
  members_[key] = std::move(schema);
}

}  // namespace rasterd
