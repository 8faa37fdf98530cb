#include "server/check/json_golden.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/base/json_tree.h"
#include "core/base/lfs_pointer.h"

namespace rasterd {
namespace {

using Tree = nlohmann::json;

// Adds a line for each of the first few places that differ. A list of numbers is one place.
// NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than our own output
void ListChanges(const Tree& golden, const Tree& actual, const std::string& pointer, size_t& count,
                 std::string& lines) {
  constexpr size_t kMostListed = 10;
  if (golden == actual) return;
  const bool same_shape = golden.type() == actual.type() && golden.size() == actual.size();
  if (same_shape && actual.is_object()) {
    for (const auto& member : actual.items()) {
      const auto old = golden.find(member.key());
      const Tree absent = Tree::value_t::discarded;
      ListChanges(old != golden.end() ? *old : absent, member.value(), pointer + "/" + member.key(),
                  count, lines);
    }
  } else if (same_shape && actual.is_array() && actual[0].is_object()) {
    for (size_t i = 0; i < actual.size(); ++i) {
      ListChanges(golden[i], actual[i], fmt::format("{}/{}", pointer, i), count, lines);
    }
  } else if (++count <= kMostListed) {
    lines += (lines.empty() ? "" : "\n") + (pointer.empty() ? "/" : pointer);
  }
}

}  // namespace

std::optional<Finding> CompareJson(const std::string& name, std::string_view golden,
                                   std::string_view actual) {
  const auto unreadable = [&](const std::string& cause) {
    return Finding{FindingKind::kUnreadable, name, "the golden cannot be read", cause};
  };
  size_t count = 0;
  std::string lines;
  try {
    RefuseLfsPointer(golden, "the golden");
    ListChanges(JsonTree<Tree>(golden, {}).root, JsonTree<Tree>(actual, {}).root, "", count, lines);
  } catch (const JsonError&) {
    return unreadable("It is not JSON.");
  } catch (const Error& error) {
    if (error.code != kLfsPointerCode) throw;
    return unreadable(error.what());
  }
  if (count == 0) return std::nullopt;
  return Finding{FindingKind::kChanged, name,
                 fmt::format("{} {}", count, count == 1 ? "value differs" : "values differ"),
                 lines};
}

}  // namespace rasterd
