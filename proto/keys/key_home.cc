#include "proto/keys/key_home.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "proto/keys/schema.h"

namespace rasterd {
namespace {

// Goes through the scene's schema. Paths are dotted, and empty or end with a dot.
struct Search {
  std::string_view key;
  std::string place;
  std::optional<std::string> below;   // the first
  std::optional<std::string> around;  // the innermost

  // NOLINTNEXTLINE(misc-no-recursion): the schema is our own, and a few levels deep
  void Visit(const Json& schema, const std::string& path) {
    const bool is_below = path.starts_with(place);
    if (!is_below && !place.starts_with(path)) return;
    if (schema.contains("anyOf")) {
      for (const Json& kind : schema["anyOf"]) Visit(kind, path);
    }
    if (schema.contains("items")) {
      Visit(schema["items"],
            is_below ? path + "0." : place.substr(0, place.find('.', path.size()) + 1));
    }
    if (!schema.contains("properties")) return;
    const Json& properties = schema["properties"];
    if (properties.contains(key) && path != place && !below) (is_below ? below : around) = path;
    for (const auto& member : properties.items()) Visit(member.value(), path + member.key() + ".");
  }
};

}  // namespace

std::string HomeOfKey(std::string_view key, const std::string& pointer) {
  Search search = {key, (pointer + "/").substr(1)};
  std::ranges::replace(search.place, '/', '.');
  search.Visit(SceneSchemaTree(), "");
  const std::optional<std::string>& home = search.below ? search.below : search.around;
  return home ? *home + std::string(key) : "";
}

}  // namespace rasterd
