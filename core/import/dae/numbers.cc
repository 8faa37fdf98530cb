#include "core/import/dae/numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "core/base/parallel.h"
#include "core/base/stopping.h"
#include "core/import/scanner.h"
#include "core/import/surface.h"

namespace rasterd::dae {
namespace {

size_t CountWords(std::string_view text) {
  if (text.empty()) return 0;
  const auto starts_after = [&](size_t i) { return IsSpace(text[i]) > IsSpace(text[i + 1]); };
  // The compiler vectorizes a loop only if it knows its length.
  constexpr size_t kBlock = 64;
  size_t count = IsSpace(text[0]) ? 0 : 1;
  size_t at = 0;
  for (; at + kBlock < text.size(); at += kBlock) {
    uint8_t starts = 0;
    for (size_t i = 0; i < kBlock; ++i) starts += starts_after(at + i);
    count += starts;
  }
  for (; at + 1 < text.size(); ++at) count += starts_after(at);
  return count;
}

// Each parser returns the text from the first word that it cannot read, or nothing.
std::string_view ParseWords(std::string_view text, std::span<double> numbers) {
  Scanner scanner(text);
  for (double& number : numbers) {
    scanner.SkipSpace();
    if (!scanner.ReadNumber(number)) return scanner.AtEnd() ? text : scanner.Rest();
  }
  return {};
}

std::string_view ParseWords(std::string_view text, std::span<uint32_t> indices) {
  constexpr ptrdiff_t kSafeDigits = 9;
  const char* at = text.data();
  const char* const end = at + text.size();
  for (uint32_t& index : indices) {
    while (at != end && IsSpace(*at)) ++at;
    const char* start = at;
    uint32_t value = 0;
    for (; at != end && IsDigit(*at); ++at) value = value * 10 + (*at - '0');
    index = value;
    if ((at == end || IsSpace(*at)) && at - start <= kSafeDigits) [[likely]]
      continue;
    Scanner scanner({start, end});
    double number = 0;
    if (!scanner.ReadNumber(number) || number != std::floor(number) || !IsSpace(scanner.Peek())) {
      return {start, end};
    }
    index = number >= 0 && number < kNoId ? static_cast<uint32_t>(number) : kNoId;
    at = scanner.Place();
  }
  return {};
}

// The words are counted first, so that each piece is parsed straight into its place.
template <class T>
Buffer<T> ReadList(const Document& document, Element element, std::string_view wanted) {
  const std::string_view text = document.ListIn(element);
  const auto parse = [&](std::string_view piece, std::span<T> values) {
    const std::string_view rest = ParseWords(piece, values);
    if (rest.empty()) return;
    throw document.Fault(
        element, fmt::format("holds {}, which is no {}.", Quote(Scanner(rest).ReadWord()), wanted));
  };
  constexpr size_t kShortText = 1 << 16;
  if (text.size() < kShortText) {
    Buffer<T> values(CountWords(text));
    parse(text, values);
    return values;
  }
  const std::vector<std::string_view> pieces = SplitText(text, [&](size_t from) {
    return std::find_if(text.begin() + from, text.end(), IsSpace) - text.begin();
  });
  std::vector<size_t> starts(pieces.size() + 1);
  ParallelFor(pieces.size(), [&](size_t i) { starts[i + 1] = CountWords(pieces[i]); });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<T> values(starts.back());
  ParallelFor(pieces.size(), [&](size_t i) {
    parse(pieces[i], std::span(values).subspan(starts[i], starts[i + 1] - starts[i]));
  });
  return values;
}

}  // namespace

Buffer<double> ReadNumbers(const Document& document, Element element) {
  return ReadList<double>(document, element, "number");
}

Buffer<uint32_t> ReadIndices(const Document& document, Element element) {
  return ReadList<uint32_t>(document, element, "whole number");
}

std::vector<std::string_view> ReadWords(const Document& document, Element element) {
  const std::string_view text = document.ListIn(element);
  std::vector<std::string_view> words;
  Scanner scanner(text);
  for (scanner.SkipSpace(); !scanner.AtEnd(); scanner.SkipSpace()) {
    words.push_back(scanner.ReadWord());
  }
  return words;
}

std::optional<double> NumberIn(std::string_view text) {
  if (IsKeyword(text, "true")) return 1;
  if (IsKeyword(text, "false")) return 0;
  double number = 0;
  if (Scanner(text).ReadNumber(number) && std::isfinite(number)) return number;
  return std::nullopt;
}

}  // namespace rasterd::dae
