#include "core/import/fbx/hierarchy.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "core/base/parallel.h"
#include "core/base/parsing.h"
#include "core/base/text.h"
#include "core/import/limits.h"

namespace rasterd::fbx {
namespace {

// A camera's target is linked to one of its properties, and is no child.
bool IsFamily(const Link& link) { return link.object->kind == "Model" && link.property.empty(); }

// Parents come before their children. One with two parents stays with the first that is reached.
void AddTree(const Document& document, const Object& root, Hierarchy& hierarchy, Model& model) {
  struct Visit {
    const Object* object;
    int32_t parent;
    size_t depth;
  };
  for (std::vector<Visit> stack = {{&root, Node::kRoot, 1}}; !stack.empty();) {
    ThrowIfStopped();
    const Visit visit = stack.back();
    stack.pop_back();
    int32_t& node = hierarchy.nodes[document.IndexOf(*visit.object)];
    if (node != Node::kRoot) continue;
    CheckLimit(visit.depth, kModelNesting);
    CheckLimit(model.nodes.size() + 1, kModelInstances);
    node = static_cast<int32_t>(model.nodes.size());
    model.nodes.push_back({.parent = visit.parent});
    hierarchy.sources.push_back({visit.object});
    const std::vector<Link>& links = visit.object->sources;
    for (auto link = links.rbegin(); link != links.rend(); ++link) {
      if (IsFamily(*link)) stack.push_back({link->object, node, visit.depth + 1});
    }
  }
}

struct Level {
  std::string group;
  int number;
};

// Game engines take siblings named "Tree_LOD0", "Tree_LOD1" and so on for levels too.
std::optional<Level> LevelByName(std::string_view name) {
  constexpr std::string_view kMark = "_lod";
  const std::string lower = (name.starts_with("LOD") ? "_" : "") + LowerCase(name);
  const size_t mark = lower.rfind(kMark);
  if (mark == std::string::npos) return std::nullopt;
  const std::optional<int> number = ParseNumber(lower.substr(mark + kMark.size()), 0, 99);
  return number ? std::optional(Level{lower.substr(0, mark + 1), *number}) : std::nullopt;
}

// Unreal Engine's prefixes for shapes that things collide with.
bool IsCollisionHull(std::string_view name) {
  return std::ranges::any_of(std::array{"UBX_", "UCP_", "UCX_", "USP_"},
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

// The display layers of Maya and 3ds Max.
void HideLayers(const Document& document, const Hierarchy& hierarchy, Model& model) {
  for (const Object& layer : document.Objects()) {
    if (layer.subkind != "DisplayLayer" || layer.ReadProperties().Number("Show", 1) != 0) continue;
    for (const Link& link : layer.sources) {
      const int32_t node = hierarchy.nodes[document.IndexOf(*link.object)];
      if (node != Node::kRoot) model.nodes[node].visible = false;
    }
  }
}

// The file shows whichever level suited the author's last view, or all at once.
void ShowFinestLevels(Hierarchy& hierarchy, Model& model) {
  // The number and the node of each level, by parent and name.
  std::map<std::pair<int32_t, std::string>, std::vector<std::pair<int, size_t>>> groups;
  for (size_t node = 0; node < model.nodes.size(); ++node) {
    ThrowIfStopped();
    const int32_t parent = model.nodes[node].parent;
    if (parent != Node::kRoot && hierarchy.sources[parent].object->subkind == "LodGroup") {
      groups[{parent, ""}].emplace_back(0, node);
    } else if (const auto level = LevelByName(hierarchy.sources[node].object->name)) {
      groups[{parent, level->group}].emplace_back(level->number, node);
    }
  }
  // Beside "Tree_LOD1", "Tree" is the finest.
  for (size_t node = 0; node < model.nodes.size() && !groups.empty(); ++node) {
    ThrowIfStopped();
    const Object& object = *hierarchy.sources[node].object;
    const auto group = groups.find({model.nodes[node].parent, LowerCase(object.name) + "_"});
    if (group != groups.end() && object.subkind == "Mesh") group->second.emplace_back(0, node);
  }
  for (const auto& [name, levels] : groups) {
    if (levels.size() < 2) continue;
    const auto finest = std::ranges::min(levels);
    for (const auto& [number, node] : levels) {
      hierarchy.sources[node].is_level = true;
      model.nodes[node].visible =
          name.second.empty() ? node == finest.second : number == finest.first;
    }
  }
}

}  // namespace

Hierarchy ReadHierarchy(const Document& document, Model& model) {
  Hierarchy hierarchy = {.nodes = std::vector(document.Objects().size(), Node::kRoot)};
  for (const Object& object : document.Objects()) {
    if (object.kind == "Model" && std::ranges::none_of(object.destinations, IsFamily)) {
      AddTree(document, object, hierarchy, model);
    }
  }
  for (const Object& object : document.Objects()) {
    if (object.kind == "Model" && hierarchy.nodes[document.IndexOf(object)] == Node::kRoot) {
      throw document.Damaged(*object.record, "is in or below a cycle of nodes");
    }
  }
  constexpr size_t kGrain = 256;
  ParallelRanges(model.nodes.size(), kGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      NodeSource& source = hierarchy.sources[i];
      Node& node = model.nodes[i];
      const Properties properties = source.object->ReadProperties();
      source.places = ReadTransform(properties, node);
      source.geometric = GeometricTransform(properties);
      source.shows_geometry =
          properties.Number("Show", 1) != 0 && !IsCollisionHull(source.object->name);
      node.visible = properties.Number("Visibility", 1) > 0;
      // Blender hides each object by itself, whatever its files say.
      node.hidden_with_parent =
          properties.Number("Visibility Inheritance", 1) != 0 && !document.IsFromBlender();
    }
  });
  HideLayers(document, hierarchy, model);
  ShowFinestLevels(hierarchy, model);
  // Nothing below a coarser level shows.
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    const int32_t parent = model.nodes[i].parent;
    if (parent != Node::kRoot && hierarchy.sources[parent].is_level) {
      model.nodes[i].hidden_with_parent = true;
    }
  }
  return hierarchy;
}

}  // namespace rasterd::fbx
