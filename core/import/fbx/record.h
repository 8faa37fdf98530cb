#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

// An FBX file, text or binary, is a tree of named records, each with a list of values. The values
// stay in the file until they are asked for.
namespace rasterd::fbx {

// A number or a string. A bare letter counts as the number of its character.
struct Value {
  double number = 0;
  int64_t integer = 0;  // exact, where `number` may be rounded
  std::optional<std::string_view> string;
};

// Records lie in one array, each before its descendants.
struct Record {
  class Iterator {
   public:
    explicit Iterator(const Record* at) : at_(at) {}
    const Record& operator*() const { return *at_; }
    void operator++() { at_ += 1 + at_->descendants; }
    bool operator==(const Iterator&) const = default;

   private:
    const Record* at_;
  };

  std::string_view name;  // empty for the record that stands in for a missing one
  std::string_view values;
  uint32_t descendants = 0;
  bool binary = false;

  explicit operator bool() const { return !name.empty(); }
  // NOLINTBEGIN(readability-identifier-naming): these let a loop go through the children.
  [[nodiscard]] Iterator begin() const { return Iterator(this + 1); }
  [[nodiscard]] Iterator end() const { return Iterator(this + 1 + descendants); }
  // NOLINTEND(readability-identifier-naming)
  // The first child of this name, or an empty record.
  const Record& operator[](std::string_view child) const;

  [[nodiscard]] std::optional<Value> At(size_t index) const;
  // Empty, or `absent`, if there is no such value.
  [[nodiscard]] std::string_view String(size_t index = 0) const;
  [[nodiscard]] double Number(double absent, size_t index = 0) const;
};

// Goes through a record's values. It ends at an array, and at one that is damaged.
class ValueReader {
 public:
  explicit ValueReader(const Record& record) : rest_(record.values), binary_(record.binary) {}

  std::optional<Value> Next() { return binary_ ? NextBinary() : NextText(); }
  [[nodiscard]] bool AtEnd() const { return rest_.empty(); }

 private:
  std::optional<Value> NextBinary();
  std::optional<Value> NextText();

  std::string_view rest_;
  bool binary_;
};

}  // namespace rasterd::fbx
