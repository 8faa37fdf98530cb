#include "proto/keys/key_home.h"

#include <algorithm>
#include <optional>

#include "proto/json/document.h"
#include "proto/request.h"

namespace rasterd {
namespace {

// Goes through the scene's schema. Paths are dotted, and empty or end with a dot.
struct Search {
  std::string_view key;
  std::string place;
  std::optional<std::string> below;   // the first
  std::optional<std::string> around;  // the innermost

  // NOLINTNEXTLINE(misc-no-recursion): the schema is our own, and a few levels deep
  void Visit(const Value& schema, const std::string& path) {
    const bool is_below = path.starts_with(place);
    if (!is_below && !place.starts_with(path)) return;
    if (const std::optional<Value> kinds = schema.Member("anyOf")) {
      for (size_t i = 0; i < kinds->Size(); ++i) Visit((*kinds)[i], path);
    }
    if (const std::optional<Value> items = schema.Member("items")) {
      Visit(*items, is_below ? path + "0." : place.substr(0, place.find('.', path.size()) + 1));
    }
    const std::optional<Value> properties = schema.Member("properties");
    if (!properties) return;
    if (properties->Member(key) && path != place && !below) (is_below ? below : around) = path;
    for (const std::string_view name : properties->MemberKeys()) {
      if (const std::optional<Value> member = properties->Member(name)) {
        Visit(*member, path + std::string(name) + ".");
      }
    }
  }
};

}  // namespace

std::string HomeOfKey(std::string_view key, const std::string& pointer) {
  Search search = {key, (pointer + "/").substr(1)};
  std::ranges::replace(search.place, '/', '.');
  const Document schema(SceneSchema());
  search.Visit(schema.Root(), "");
  const std::optional<std::string>& home = search.below ? search.below : search.around;
  return home ? *home + std::string(key) : "";
}

}  // namespace rasterd
