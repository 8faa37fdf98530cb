#include "scene_keys.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "proto/keys/schema.h"

namespace rasterd {
namespace {

// The kinds of a camera or a light share some keys, which are listed once.
SceneKey& KeyAt(const std::string& path, std::vector<SceneKey>& keys) {
  const auto key = std::ranges::find(keys, path, &SceneKey::path);
  return key != keys.end() ? *key : keys.emplace_back(SceneKey{path});
}

void Gather(const Json& schema, const std::string& path, std::vector<SceneKey>& keys) {
  const Json none = Json::array();
  const Json names =
      schema.value("type", "") == "boolean" ? Json{true, false} : schema.value("enum", none);
  for (const Json& name : names) {
    KeyAt(path, keys).names.push_back(name.is_string() ? name.get<std::string>() : name.dump());
  }
  for (const Json& form : schema.value("anyOf", none)) Gather(form, path, keys);
  if (schema.contains("items")) {
    const Json& item = schema["items"];
    Gather(item, item.contains("enum") ? path : path + ".0", keys);
  }
  const Json properties = schema.value("properties", none);
  for (const auto& member : properties.items()) {
    if (member.key().starts_with('$')) continue;
    const std::string inner = path.empty() ? member.key() : path + "." + member.key();
    std::string& description = KeyAt(inner, keys).description;
    if (description.empty()) description = member.value().value("description", "");
    Gather(member.value(), inner, keys);
  }
}

}  // namespace

const std::vector<SceneKey>& SceneKeys() {
  static const std::vector<SceneKey> kKeys = [] {
    std::vector<SceneKey> keys;
    Gather(SceneSchemaTree(), "", keys);
    // Such as one of a list of colours, which has names and is no key.
    std::erase_if(keys, [](const SceneKey& key) { return key.description.empty(); });
    for (SceneKey& key : keys) {
      std::ranges::sort(key.names);
      key.names.erase(std::unique(key.names.begin(), key.names.end()), key.names.end());
    }
    return keys;
  }();
  return kKeys;
}

}  // namespace rasterd
