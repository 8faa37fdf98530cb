#include "core/import/gltf/tree.h"

#include <algorithm>

#include "core/import/limits.h"
#include "core/scene/model.h"

namespace rasterd::gltf {
namespace {

// The nodes that the default scene lists, or those of another if it has none.
std::vector<size_t> SceneNodes(const Field& root, size_t node_count) {
  const std::vector<Field> scenes = root["scenes"].Items();
  if (scenes.empty()) return {};
  Field scene = scenes[root["scene"]
                           .OptionalIndex(scenes.size(), {"bad_value", "the first scene is drawn"})
                           .value_or(0)];
  const auto has_nodes = [](const Field& other) { return other["nodes"].Size() > 0; };
  if (!has_nodes(scene)) {
    const auto other = std::ranges::find_if(scenes, has_nodes);
    if (other == scenes.end()) {
      if (node_count > 0) scene.Warn("has no nodes", {"bad_value", "the file's are all drawn"});
      return {};
    }
    other->Warn(scene.Flaw("has no nodes"), {"bad_value", "{} is drawn"});
    scene = *other;
  }
  std::vector<size_t> listed;
  for (const Field& node : scene["nodes"].Items()) {
    node.Attempt(kLeftOut, [&] { listed.push_back(node.IndexBelow(node_count)); });
  }
  return listed;
}

// Adds a root and all below it.
void Descend(size_t start, std::span<const Field> nodes, Tree& tree) {
  struct Visit {
    size_t node;
    uint32_t depth;
  };
  for (std::vector<Visit> stack = {{start, 1}}; !stack.empty();) {
    const auto [node, depth] = stack.back();
    stack.pop_back();
    tree.places[node] = static_cast<int32_t>(tree.order.size());
    tree.order.push_back(node);
    CheckLimit(depth, kModelNesting);
    const auto first = std::ssize(stack);
    for (const Field& json : nodes[node]["children"].Items()) {
      json.Attempt(kLeftOut, [&, parent = node, below = depth + 1] {
        const size_t child = json.IndexBelow(nodes.size());
        if (tree.parents[child] != Node::kRoot) json.Fail("is a node that has a parent already");
        tree.parents[child] = static_cast<int32_t>(parent);
        if (tree.in_scene[parent]) tree.in_scene[child] = true;
        stack.push_back({child, below});
      });
    }
    std::reverse(stack.begin() + first, stack.end());
  }
}

}  // namespace

Tree ReadTree(const Field& root, std::span<const Field> nodes) {
  CheckLimit(nodes.size(), kModelInstances);
  std::vector<size_t> starts = SceneNodes(root, nodes.size());
  Tree tree{.places = std::vector(nodes.size(), Node::kRoot),
            .parents = std::vector(nodes.size(), Node::kRoot),
            .in_scene = std::vector(nodes.size(), starts.empty())};
  for (const size_t node : starts) tree.in_scene[node] = true;
  std::vector<bool> is_child(nodes.size());
  for (size_t node = 0; node < nodes.size(); ++node) {
    starts.push_back(node);
    for (const Field& json : nodes[node]["children"].Items()) {
      if (const auto child = json.OptionalIndex(nodes.size(), kLeftOut)) is_child[*child] = true;
    }
  }
  for (const size_t start : starts) {
    if (!is_child[start] && tree.places[start] == Node::kRoot) Descend(start, nodes, tree);
  }
  const size_t lost = std::ranges::find(tree.places, Node::kRoot) - tree.places.begin();
  if (lost < nodes.size()) nodes[lost].Fail("is in or below a cycle of nodes");
  return tree;
}

}  // namespace rasterd::gltf
