#pragma once
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "proto/json/text.h"
#include "proto/json/value.h"

// Each scene key is declared once, by a call of Keys::Add that binds it to a field and a type. The
// same calls read a scene, make the JSON Schema, and write the resolved camera.
//
// A type has Read(Value), which returns the field's value or throws; Schema(); and, if its values
// can be defaults or be written out, Write(value). The last two return Json.
namespace rasterd {

class Keys {
 public:
  enum class Mode { kRead, kDescribe, kWrite };

  explicit Keys(Mode mode) : mode_(mode) {}
  // To read `object`. Throws if it is not one.
  explicit Keys(const Value& object);

  // What the field holds beforehand is the key's default.
  template <class Field, class Type>
  void Add(std::string_view key, Field& field, const Type& type, std::string_view description) {
    known_.push_back(key);
    if (mode_ == Mode::kRead) {
      if (const std::optional<Value> value = object_->Member(key)) field = type.Read(*value);
    } else if (mode_ == Mode::kDescribe) {
      Describe(key, type.Schema(), description, Written(field, type));
    } else if (std::optional<Json> json = Written(field, type)) {
      members_[key] = std::move(*json);
    }
  }

  template <class Field, class Type>
  void AddRequired(std::string_view key, Field& field, const Type& type,
                   std::string_view description) {
    Require(key, description);
    Add(key, field, type, description);
  }

  // Whether the object that is being read has this key.
  [[nodiscard]] bool Has(std::string_view key) const;
  // Refuses an object that has both keys.
  void Exclude(std::string_view key, std::string_view other);
  // Refuses the object that is being read, with the message "PLACE PROBLEM". `path` is a JSON
  // Pointer from the object. An unknown key is reported in its stead, as the likely cause.
  void Refuse(std::string_view path, std::string_view code, std::string_view problem);

  [[nodiscard]] bool Knows(std::string_view key) const;
  [[nodiscard]] const std::vector<std::string_view>& Known() const { return known_; }
  [[nodiscard]] std::optional<std::string_view> FirstUnknown() const;
  // Ends reading: throws for an unknown key, with `hint` if there is one, or for a refusal.
  void Finish(std::string_view hint = "") const;

  [[nodiscard]] Json Schema() const;
  [[nodiscard]] const Json& Members() const { return members_; }

 private:
  // Nothing if there is no value, or the type cannot write it.
  template <class Field, class Type>
  static std::optional<Json> Written(const Field& field, const Type& type) {
    if constexpr (requires { field.has_value(); }) {
      return field.has_value() ? Written(*field, type) : std::nullopt;
    } else if constexpr (requires { type.Write(field); }) {
      return std::make_optional(type.Write(field));
    } else {
      return std::nullopt;
    }
  }

  void Require(std::string_view key, std::string_view description);
  void Describe(std::string_view key, Json schema, std::string_view description,
                const std::optional<Json>& default_value);

  Mode mode_;
  const Value* object_ = nullptr;
  std::vector<std::string_view> known_;
  std::vector<std::string_view> required_;
  std::optional<Error> refusal_;
  Json members_;
};

template <class T>
using Declaration = void (*)(Keys& keys, T& fields);

// The type of a JSON object with declared keys.
template <class T, class Declare = Declaration<T>>
struct RecordType {
  Declare declare;

  [[nodiscard]] T Read(const Value& value) const {
    T fields{};
    Keys keys(value);
    declare(keys, fields);
    keys.Finish();
    return fields;
  }
  [[nodiscard]] Json Schema() const {
    T fields{};
    Keys keys(Keys::Mode::kDescribe);
    declare(keys, fields);
    return keys.Schema();
  }
};

// For a declaration that needs to know more than its fields.
template <class T, class Declare>
RecordType<T, Declare> RecordOf(Declare declare) {
  return {declare};
}

}  // namespace rasterd
