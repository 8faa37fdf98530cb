#include "proto/scene_file.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/base/json_tree.h"
#include "core/base/parsing.h"
#include "core/base/utf16.h"
#include "proto/keys/schema.h"
#include "proto/keys/suggest.h"

namespace rasterd {
namespace {

using Tree = nlohmann::json;

bool IsSceneKey(const std::string& key) {
  static const Json kKeys = SceneSchemaTree()["properties"];
  return kKeys.contains(key);
}

bool HasGeometry(const Tree& object) {
  return object.contains("model") || object.contains("shape") || object.contains("mesh");
}

// Its keys cannot be listed, so it gets off only by starting with another program's.
bool IsBrokenScene(std::string text) {
  std::erase(text, '\0');  // as UTF-16 with no byte-order mark has them
  if (text.find("objects") != std::string::npos) return true;
  std::string_view rest = text;
  if (TakeUntil(rest, "\"").find('[') != std::string_view::npos) return false;
  const std::string first_key(TakeUntil(rest, "\""));
  return rest.empty() || (first_key != "$schema" && IsSceneKey(first_key));
}

bool IsSceneTree(const Tree& tree) {
  if (!tree.is_object()) return false;

  constexpr std::array<std::string_view, 1> kObjects = {"objects"};
  bool only_scene_keys = true;
  for (const auto& member : tree.items()) {
    only_scene_keys = only_scene_keys && IsSceneKey(member.key());
    const Tree& value = member.value();
    // The key may be misspelt, and the brackets of its list forgotten.
    const bool lists_geometry =
        HasGeometry(value) ||
        (value.is_array() && std::any_of(value.begin(), value.end(), HasGeometry));
    if (lists_geometry &&
        (member.key() == kObjects[0] || !Suggestion(member.key(), kObjects).empty())) {
      return true;
    }
  }
  return only_scene_keys && tree.contains(kObjects[0]);
}

}  // namespace

bool IsMeantAsScene(std::string_view text) {
  const SharedBytes utf8 = Utf8Of({AsBytes(text)});
  text = AsText(utf8.view);
  try {
    return IsSceneTree(JsonTree<Tree>(text, {}).root);
  } catch (const JsonError&) {
    return IsBrokenScene(std::string(text));
  }
}

}  // namespace rasterd
