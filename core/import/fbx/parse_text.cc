#include <utility>

#include "core/base/stopping.h"
#include "core/import/bad_model.h"
#include "core/import/fbx/parse.h"
#include "core/import/limits.h"
#include "core/import/scanner.h"

// "Name: values { children }". Values may run over many lines, so they end only where the next
// name, brace or comment begins.
namespace rasterd::fbx {
namespace {

constexpr bool IsMark(char c) { return c == ':' || c == ';' || c == '"' || c == '{' || c == '}'; }

// The first mark from `at` on, or the end. Most of a large file is numbers, which this passes a
// block at a time, in a loop that compiles to vectors.
size_t FindMark(std::string_view text, size_t at) {
  constexpr size_t kBlock = 32;
  StopCheck check;
  for (; text.size() - at >= kBlock; at += kBlock) {
    check.Step();
    uint8_t unusual = 0;
    for (size_t i = 0; i < kBlock; ++i) {
      const auto c = static_cast<uint8_t>(text[at + i]);
      unusual |= static_cast<uint8_t>(c == ':') | static_cast<uint8_t>(c == ';') |
                 static_cast<uint8_t>(c == '"') | static_cast<uint8_t>(c == '{') |
                 static_cast<uint8_t>(c == '}');
    }
    if (unusual != 0) break;
  }
  while (at < text.size() && !IsMark(text[at])) ++at;
  return at;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  std::vector<Record> Run() {
    StopCheck check;
    for (size_t from = 0, at = 0; (at = FindMark(text_, from)) < text_.size();) {
      check.Step();
      const char mark = text_[at];
      if (mark == ':') Begin(from, at);
      if (mark == ';' || mark == '{' || mark == '}') EndValues(at);
      if (mark == '{') OpenBraces(at);
      if (mark == '}') CloseBraces(at);
      from = mark == '"' ? EndOfString(at) : mark == ';' ? EndOfLine(at) : at + 1;
    }
    EndValues(text_.size());
    if (open_.size() > 1) {
      throw BadModelAt(text_, records_[open_.back()].name.data(),
                       "The file ends before this record does. Copy or export it again.");
    }
    records_[0].descendants = records_.size() - 1;
    return std::move(records_);
  }

 private:
  void Begin(size_t earliest, size_t colon) {
    size_t start = colon;
    while (start > earliest && !IsSpace(text_[start - 1]) && text_[start - 1] != ',') --start;
    if (start == colon) throw BadModelAt(text_, &text_[colon], "A name must come before a colon.");
    EndValues(start);
    records_.push_back({text_.substr(start, colon - start)});
    values_start_ = colon + 1;
    may_open_ = true;
  }

  void EndValues(size_t end) {
    if (values_start_ == 0) return;
    records_.back().values = Trim(text_.substr(values_start_, end - values_start_));
    values_start_ = 0;
  }

  void OpenBraces(size_t at) {
    if (!std::exchange(may_open_, false)) {
      throw BadModelAt(text_, &text_[at], "This brace belongs to no record.");
    }
    CheckLimit(open_.size(), kModelNesting);
    open_.push_back(records_.size() - 1);
  }

  void CloseBraces(size_t at) {
    if (open_.size() == 1) throw BadModelAt(text_, &text_[at], "This brace closes nothing.");
    records_[open_.back()].descendants = records_.size() - open_.back() - 1;
    open_.pop_back();
    may_open_ = false;
  }

  [[nodiscard]] size_t EndOfString(size_t quote) const {
    const size_t end = text_.find('"', quote + 1);
    if (end != std::string_view::npos) return end + 1;
    throw BadModelAt(text_, &text_[quote], "The file ends within this string.");
  }

  [[nodiscard]] size_t EndOfLine(size_t at) const {
    Scanner scanner(text_.substr(at));
    scanner.SkipRestOfLine();
    return scanner.Place() - text_.data();
  }

  std::string_view text_;
  std::vector<Record> records_ = {{.name = "root"}};
  std::vector<size_t> open_ = {0};
  size_t values_start_ = 0;  // of the last record; 0 once they have ended
  bool may_open_ = false;
};

}  // namespace

std::vector<Record> ParseText(std::string_view file) { return Parser(file).Run(); }

}  // namespace rasterd::fbx
