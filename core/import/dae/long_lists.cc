#include "core/import/dae/long_lists.h"

#include <algorithm>
#include <array>
#include <string>

#include "core/base/parsing.h"
#include "core/base/stopping.h"

namespace rasterd::dae {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr char kTokenMark = '@';

// `element` runs from a '<' up to the next. Its text, if that is the whole of a long, plain list.
std::string_view ListIn(std::string_view element, std::string_view after) {
  constexpr size_t kLong = 200;
  constexpr std::array<std::string_view, 4> kKinds = {"float_array", "p", "v", "vcount"};
  if (element.size() < kLong || !after.starts_with("</")) return {};
  const std::string_view kind = element.substr(1, element.substr(1, kLong).find_first_of(" >"));
  const size_t tag_end = element.find('>');
  if (std::ranges::count(kKinds, kind) == 0 || tag_end == kNone || element[tag_end - 1] == '/') {
    return {};
  }
  const std::string_view list = element.substr(tag_end + 1);
  return list.find('>') == kNone && list.find('&') == kNone ? list : std::string_view();
}

}  // namespace

Bytes LongLists::TakeOut(std::string_view text) {
  constexpr size_t kLongestToken = 21;
  size_t most_left = text.size();
  for (size_t start = text.find('<'); start != kNone;) {
    ThrowIfStopped();
    const size_t next = text.find('<', start + 1);
    if (next == kNone) break;
    const std::string_view list = ListIn(text.substr(start, next - start), text.substr(next));
    start = next;
    if (list.empty()) continue;
    lists_.push_back({.text = list, .end = next});
    most_left = most_left + kLongestToken - list.size();
  }
  Bytes rest;
  rest.reserve(most_left);
  size_t copied = 0;
  for (size_t i = 0; i < lists_.size(); ++i) {
    ThrowIfStopped();
    List& list = lists_[i];
    AppendBytes(rest, AsBytes(text.substr(copied, list.end - list.text.size() - copied)));
    AppendBytes(rest, AsBytes(kTokenMark + std::to_string(i)));
    list.token_end = rest.size();
    copied = list.end;
  }
  AppendBytes(rest, AsBytes(text.substr(copied)));
  return rest;
}

std::string_view LongLists::Resolve(std::string_view text) const {
  if (!text.starts_with(kTokenMark) || lists_.empty()) return text;
  const std::optional<size_t> number = ParseNumber<size_t>(text.substr(1), 0, lists_.size() - 1);
  return number ? lists_[*number].text : text;
}

size_t LongLists::OffsetInFile(size_t offset) const {
  const auto later = std::ranges::upper_bound(lists_, offset, {}, &List::token_end);
  return later == lists_.begin() ? offset : offset - later[-1].token_end + later[-1].end;
}

}  // namespace rasterd::dae
