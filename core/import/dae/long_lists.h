#pragma once
#include <string_view>
#include <vector>

#include "core/base/buffer.h"

namespace rasterd::dae {

// Most of a file is long lists of numbers. They are read where they lie, so that the XML parser
// need neither copy nor scan them: it gets the text with a short token in place of each.
class LongLists {
 public:
  // Returns the text for the parser. `text` must outlive this.
  Bytes TakeOut(std::string_view text);

  // The list that an element's text stands for, or else that text.
  [[nodiscard]] std::string_view Resolve(std::string_view text) const;
  // From a place in the parser's text to the one in the file.
  [[nodiscard]] size_t OffsetInFile(size_t offset) const;

 private:
  struct List {
    std::string_view text;
    size_t token_end;  // in the parser's text
    size_t end;        // in the file
  };

  std::vector<List> lists_;
};

}  // namespace rasterd::dae
