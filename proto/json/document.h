#pragma once
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "proto/json/value.h"

namespace rasterd {

// A scene's JSON, with its settings applied.
class Document {
 public:
  // Accepts comments and a byte-order mark. A syntax error gives its line and column.
  explicit Document(std::string_view text);
  // Takes a tree that a caller has built within the limits of a scene. The memory of the arrays
  // must outlive it.
  Document(Json&& tree, std::vector<NumberArray> arrays);
  ~Document();

  // Puts a setting's value at a dotted path, and makes the objects and lists on the way. Text that
  // is not JSON is a list if it has commas, and otherwise a string.
  void Set(std::string_view path, std::string_view text);
  void SetString(std::string_view path, std::string_view text);

  [[nodiscard]] Value Root() const { return Value(*root_, extras_); }

  // From now on, reading adds the scene's files to this list.
  void ListFilesIn(std::vector<FileReference>& files) { extras_.files = &files; }

 private:
  std::unique_ptr<Json> root_;
  DocumentExtras extras_;
};

}  // namespace rasterd
