#pragma once
#include <cstdint>
#include <cstring>
#include <string_view>

#include "core/base/error.h"
#include "core/base/text.h"

namespace rasterd {

// Reads words and numbers from text. Only SkipSpace passes the end of a line, unless a
// backslash before it joins the line to the next. A Read that fails has skipped blanks only.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  [[nodiscard]] const char* Place() const { return at_; }
  [[nodiscard]] bool AtEnd() const { return at_ == end_; }
  [[nodiscard]] std::string_view Rest() const { return {at_, end_}; }
  // A line end at the end of the text.
  [[nodiscard]] char Peek() const { return at_ == end_ ? '\n' : *at_; }
  void Skip(size_t count) { at_ += count; }

  bool Take(char wanted) {
    if (at_ == end_ || *at_ != wanted) return false;
    ++at_;
    return true;
  }

  [[gnu::always_inline]] bool Take(std::string_view wanted) {
    const bool here =
        Rest().size() >= wanted.size() && std::memcmp(at_, wanted.data(), wanted.size()) == 0;
    if (here) at_ += wanted.size();
    return here;
  }

  void SkipBlanks() {
    do {
      while (at_ != end_ && IsSpace(*at_) && !IsLineEnd(*at_)) Advance();
    } while (Peek() == '\\' && SkipLineJoint());
  }
  void SkipSpace() {
    while (at_ != end_ && IsSpace(*at_)) Advance();
  }
  // Stops at the line's end.
  void SkipRestOfLine() {
    while (at_ != end_ && !IsLineEnd(*at_)) Advance();
  }
  // True before a comment, too.
  bool AtLineEnd() {
    SkipBlanks();
    return IsLineEnd(Peek()) || Peek() == '#';
  }

  // Empty at the line's end.
  std::string_view ReadWord() {
    SkipBlanks();
    const char* start = at_;
    while (at_ != end_ && !IsSpace(*at_)) Advance();
    return {start, at_};
  }
  // Without the blanks around it.
  std::string_view ReadRestOfLine() {
    const char* start = at_;
    SkipRestOfLine();
    return Trim({start, at_});
  }

  // Reads digits with an optional sign, right here. Whatever is too large for 32 bits stays so.
  bool ReadInteger(int64_t& value) {
    const bool negative = Peek() == '-';
    const char* at = at_ + (negative || Peek() == '+' ? 1 : 0);
    const char* first = at;
    uint64_t magnitude = 0;
    for (; at != end_ && IsDigit(*at); ++at) magnitude = magnitude * 10 + (*at - '0');
    if (at == first) return false;
    constexpr ptrdiff_t kMostDigits = 18;
    if (at - first > kMostDigits) magnitude = uint64_t{1} << 60;
    value = negative ? -static_cast<int64_t>(magnitude) : static_cast<int64_t>(magnitude);
    at_ = at;
    return true;
  }

  // Reads a number right here, whatever follows it.
  bool ReadDecimal(double& value);
  // Reads a word that is a number, also with a decimal comma or as Windows prints NaN.
  bool ReadNumber(double& value);

 private:
  // One word, comment or run of blanks may be gigabytes long.
  void Advance() {
    constexpr uintptr_t kBytesBetweenChecks = 1 << 20;
    if (reinterpret_cast<uintptr_t>(++at_) % kBytesBetweenChecks == 0) [[unlikely]]
      ThrowIfStopped();
  }

  bool SkipLineJoint();
  bool ReadUnusualNumber(double& value);

  const char* at_;
  const char* end_;
};

}  // namespace rasterd
