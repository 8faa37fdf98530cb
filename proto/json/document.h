#pragma once
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "proto/json/value.h"

namespace rasterd {

// A scene's JSON, with its settings applied.
class Document {
 public:
  // Accepts comments and a byte-order mark. A syntax error gives its line and column.
  explicit Document(std::string_view text);
  ~Document();

  // Puts a setting's value at a dotted path, and makes the objects and lists on the way. Text that
  // is not JSON is a list if it has commas, and otherwise a string.
  void Set(std::string_view path, std::string_view text);
  void SetString(std::string_view path, std::string_view text);

  [[nodiscard]] Value Root() const { return Value(*root_, setting_texts_); }

 private:
  std::unique_ptr<Json> root_;
  SettingTexts setting_texts_;
};

}  // namespace rasterd
