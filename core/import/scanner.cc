#include "core/import/scanner.h"

#include <fast_float/fast_float.h>

#include <limits>
#include <utility>

namespace rasterd {

// Flattened, so that the library's options are constants.
[[gnu::flatten, gnu::noinline]] bool Scanner::ReadDecimal(double& value) {
  const char* start = std::exchange(at_, fast_float::from_chars(at_, end_, value).ptr);
  return at_ != start;
}

bool Scanner::ReadNumber(double& value) {
  SkipBlanks();
  if (IsLineEnd(Peek())) return false;
  const char* start = at_;
  if (ReadDecimal(value) && IsSpace(Peek())) return true;
  at_ = start;
  return ReadUnusualNumber(value);
}

bool Scanner::ReadUnusualNumber(double& value) {
  std::string_view word = Scanner(*this).ReadWord();
  if (word.starts_with('+')) word.remove_prefix(1);
  if (word.ends_with('\\')) word.remove_suffix(1);
  const size_t hash = word.find('#');
  if (hash != std::string_view::npos && word.substr(0, hash).ends_with("1.")) {
    value = std::numeric_limits<double>::quiet_NaN();  // 1.#QNAN, -1.#IND, 1.#INF
  } else {
    word = word.substr(0, hash);
    const char point = word.find(',') == std::string_view::npos ? '.' : ',';
    const fast_float::parse_options options(fast_float::chars_format::general, point);
    const char* end = word.data() + word.size();
    if (word.empty()) return false;
    if (fast_float::from_chars_advanced(word.data(), end, value, options).ptr != end) return false;
  }
  at_ = word.data() + word.size();
  return true;
}

bool Scanner::SkipLineJoint() {
  Scanner after = *this;
  after.Advance();
  while (after.Peek() == ' ' || after.Peek() == '\t') after.Advance();
  if (!IsLineEnd(after.Peek())) return false;
  after.Take('\r');
  after.Take('\n');
  *this = after;
  return true;
}

}  // namespace rasterd
