#pragma once
#include <cstddef>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"

namespace rasterd {

using Json = nlohmann::ordered_json;

// Numbers in a caller's memory, which stand for nested lists. It has at least one axis.
struct NumberArray {
  struct Axis {
    size_t size;
    ptrdiff_t stride;  // in bytes
  };

  const char* first;
  std::vector<Axis> axes;
  double (*read)(const char* place);
};

// A file's name, as a scene gives it.
struct FileReference {
  std::string pointer;
  std::string name;
  bool is_model;
};

// What a Document has beside its tree.
struct DocumentExtras {
  // What was typed for each setting, by JSON Pointer. Only the key's type knows whether 12 is a
  // number or a file's name.
  std::map<std::string, std::string> setting_texts;
  std::vector<NumberArray> arrays;  // a binary leaf of the tree has one's position as its subtype
  std::vector<FileReference>* files = nullptr;  // if it is set, reading adds to it
};

// A place in a Document. It must not outlive the Value that it came from.
class Value {
 public:
  Value(const Json& root, const DocumentExtras& extras) : json_(&root), extras_(&extras) {}

  // Each gives nothing if the value is of another kind. A number is finite.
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

  // Tells the document that this text names a file.
  void NoteFile(bool is_model = false) const;

  [[nodiscard]] std::string Dump() const;  // as JSON; there must be no NumberArray in it
  [[nodiscard]] std::string Pointer() const;
  // The Error "PLACE must be ALLOWED, not VALUE.", with `hint` after it.
  [[nodiscard]] Error NotA(std::string_view allowed, std::string_view hint = "") const;

 private:
  Value(const Json& json, const Value& parent, std::string_view key, size_t index);

  [[nodiscard]] std::optional<double> AnyNumber() const;
  [[nodiscard]] std::string Describe() const;

  const Json* json_;
  const DocumentExtras* extras_;
  const Value* parent_ = nullptr;
  std::string_view key_;  // in a parent that is an object
  size_t index_ = 0;      // in one that is a list
  // Within an array: where this part of it starts, and how many indices led there.
  const NumberArray* array_ = nullptr;
  const char* place_ = nullptr;
  size_t axis_ = 0;
};

// "/key", escaped as RFC 6901 says.
std::string PointerStep(std::string_view key);

// How a message names the place at a JSON Pointer.
std::string PlaceName(std::string_view pointer);

// A user's text for a message: quoted, escaped, and cut if it is long.
std::string Excerpt(std::string_view text);

}  // namespace rasterd
