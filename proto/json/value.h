#pragma once
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"

namespace rasterd {

using Json = nlohmann::ordered_json;

// What was typed for each setting, by JSON Pointer. Only the key's type knows whether 12 is a
// number or a file's name.
using SettingTexts = std::map<std::string, std::string>;

// A place in a Document. It must not outlive the Value that it came from.
class Value {
 public:
  Value(const Json& root, const SettingTexts& setting_texts)
      : json_(&root), setting_texts_(&setting_texts) {}

  // Each gives nothing if the value is of another kind.
  [[nodiscard]] std::optional<bool> AsBoolean() const;
  [[nodiscard]] std::optional<double> AsNumber() const;
  [[nodiscard]] std::optional<std::string> AsText() const;

  [[nodiscard]] bool IsList() const;
  [[nodiscard]] size_t Size() const;  // 0 unless it is a list
  Value operator[](size_t index) const;

  [[nodiscard]] bool IsObject() const;
  // A member that is null counts as absent. `key` must outlive the result.
  [[nodiscard]] std::optional<Value> Member(std::string_view key) const;
  [[nodiscard]] std::vector<std::string_view> MemberKeys() const;

  [[nodiscard]] std::string Dump() const;  // as JSON
  [[nodiscard]] std::string Pointer() const;
  // The Error "PLACE must be ALLOWED, not VALUE.", with `hint` after it.
  [[nodiscard]] Error NotA(std::string_view allowed, std::string_view hint = "") const;

 private:
  Value(const Json& json, const Value& parent, std::string_view key, size_t index)
      : json_(&json),
        setting_texts_(parent.setting_texts_),
        parent_(&parent),
        key_(key),
        index_(index) {}

  const Json* json_;
  const SettingTexts* setting_texts_;
  const Value* parent_ = nullptr;
  std::string_view key_;  // in a parent that is an object
  size_t index_ = 0;      // in one that is a list
};

// "/key", escaped as RFC 6901 says.
std::string PointerStep(std::string_view key);

// How a message names the place at a JSON Pointer.
std::string PlaceName(std::string_view pointer);

// A user's text for a message: quoted, escaped, and cut if it is long.
std::string Excerpt(std::string_view text);

}  // namespace rasterd
