#include "core/import/marks/mark_faces.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "core/base/stopping.h"
#include "core/import/marks/searches.h"
#include "core/scene/node_states.h"
#include "core/scene/strays.h"

namespace rasterd {
namespace {

using Group = std::vector<PlacedMesh*>;

size_t TrianglesOf(const Mesh& mesh) {
  return mesh.topology == Topology::kTriangles ? mesh.PrimitiveCount() : 0;
}

void KeepSurfaces(Group& group) {
  std::erase_if(group, [](const PlacedMesh* placed) {
    return placed->TriangleCount() == 0 || placed->box.IsEmpty();
  });
}

// Of meshes that stay together.
void MarkCoplanar(Group group, size_t all_triangles) {
  KeepSurfaces(group);
  MarkDecals(group);
  MarkTwins(group, all_triangles);
}

// For each node, the nearest one at or above it that an animation moves or hides.
std::vector<int32_t> FindMovers(const Model& model) {
  std::vector<int32_t> movers(model.nodes.size(), Node::kRoot);
  for (const Animation& animation : model.animations) {
    for (const AnimationChannel& channel : animation.channels) {
      if (channel.property != AnimatedProperty::kMorphWeights) movers[channel.node] = channel.node;
    }
  }
  for (size_t node = 0; node < movers.size(); ++node) {
    const int32_t parent = model.nodes[node].parent;
    if (movers[node] == Node::kRoot && parent != Node::kRoot) movers[node] = movers[parent];
  }
  return movers;
}

class Marker {
 public:
  explicit Marker(Model& model) : model_(model), states_(model, Mat4(), nullptr, 0) {
    std::set<const Mesh*> seen;
    StopCheck check;
    for (const Node& node : model.nodes) {
      for (const Part& part : node.parts) {
        check.Step();
        if (seen.insert(part.mesh.get()).second) distinct_triangles_ += TrianglesOf(*part.mesh);
        placed_triangles_ += TrianglesOf(*part.mesh);
        placement_count_ += std::max<size_t>(1, node.instances.size());
      }
    }
  }

  void Mark() {
    if (placement_count_ > kMostPlacements) {
      for (Node& node : model_.nodes) MarkAlone(node);
      return;
    }
    PlaceParts();
    // The work must follow the file, and not the number of its instances.
    constexpr size_t kFewTriangles = 1 << 16;
    if (placed_triangles_ <= kFewTriangles + 2 * distinct_triangles_) {
      MarkByMover();
    } else {
      MarkByTransform();
    }
    Group shown;
    for (Placement& placement : placements_) {
      if (!IsInvisible(*placement.placed.material)) shown.push_back(&placement.placed);
    }
    for (PlacedMesh& instance : instances_) shown.push_back(&instance);
    MarkBackdrops(shown, model_.up);
    for (const Placement& placement : placements_) {
      placement.part->marks = placement.placed.marks;
    }
  }

 private:
  static constexpr size_t kMostPlacements = 1 << 17;

  struct Placement {
    PlacedMesh placed;
    Part* part;
    int32_t node;
  };

  // Of a skinned part, as if its first joint moved all of it.
  [[nodiscard]] Mat4 TransformOf(int32_t index, const Part& part) const {
    const Node& node = model_.nodes[index];
    if (!node.skin || !part.deformation || part.deformation->influences.empty() ||
        model_.skins[*node.skin].empty()) {
      return states_.World(index);
    }
    const Joint& joint = model_.skins[*node.skin].front();
    return states_.World(joint.node) * joint.inverse_bind;
  }

  void PlaceParts() {
    for (int32_t index = 0; index < std::ssize(model_.nodes); ++index) {
      ThrowIfStopped();
      Node& node = model_.nodes[index];
      const bool shows = states_.IsVisible(index);
      if (!shows || !node.instances.empty()) MarkAlone(node);
      if (!shows) continue;
      for (Part& part : node.parts) {
        const Mat4 transform = TransformOf(index, part);
        for (const Mat4& instance : node.instances) {
          instances_.emplace_back(*part.mesh, *part.material, transform * instance);
        }
        if (!node.instances.empty()) continue;
        placements_.push_back({{*part.mesh, *part.material, transform}, &part, index});
      }
    }
  }

  // What moves apart is no twin.
  void MarkByMover() {
    const std::vector<int32_t> movers = FindMovers(model_);
    std::map<int32_t, Group> groups;
    for (Placement& placement : placements_) {
      groups[movers[placement.node]].push_back(&placement.placed);
    }
    for (const auto& [mover, group] : groups) MarkCoplanar(group, placed_triangles_);
  }

  void MarkByTransform() {
    const std::vector<int32_t> movers = FindMovers(model_);
    using Bits = std::array<uint64_t, 16>;
    std::map<std::pair<int32_t, Bits>, std::vector<Part*>> groups;
    for (const auto& [placed, part, node] : placements_) {
      groups[{movers[node], std::bit_cast<Bits>(placed.transform)}].push_back(part);
    }
    for (const auto& [key, parts] : groups) MarkInOneSpace(parts);
    for (Placement& placement : placements_) placement.placed.marks = placement.part->marks;
  }

  void MarkAlone(Node& node) {
    std::vector<Part*> parts;
    for (Part& part : node.parts) parts.push_back(&part);
    MarkInOneSpace(parts);
  }

  // Once for each list of meshes and materials.
  void MarkInOneSpace(const std::vector<Part*>& parts) {
    ThrowIfStopped();
    Contents contents;
    for (const Part* part : parts) contents.emplace_back(part->mesh.get(), part->material.get());
    const auto [known, is_new] = marks_of_contents_.try_emplace(std::move(contents));
    if (is_new) {
      std::deque<PlacedMesh> meshes;
      Group group;
      for (const auto& [mesh, material] : known->first) {
        group.push_back(&meshes.emplace_back(*mesh, *material, Mat4()));
      }
      MarkCoplanar(group, distinct_triangles_);
      for (const PlacedMesh& placed : meshes) known->second.push_back(placed.marks);
    }
    for (size_t i = 0; i < parts.size(); ++i) parts[i]->marks = known->second[i];
  }

  using Contents = std::vector<std::pair<const Mesh*, const Material*>>;

  Model& model_;
  NodeStates states_;
  size_t distinct_triangles_ = 0;
  size_t placed_triangles_ = 0;  // with a node's instances as one
  size_t placement_count_ = 0;
  std::deque<Placement> placements_;
  std::deque<PlacedMesh> instances_;  // only to be measured
  std::map<Contents, std::vector<std::shared_ptr<const FaceMarks>>> marks_of_contents_;
};

}  // namespace

void MarkFaces(Model& model) { Marker(model).Mark(); }

void MarkTwinsAmong(std::span<Item> items, std::span<const size_t> places) {
  std::deque<PlacedMesh> meshes;
  Group group;
  size_t triangles = 0;
  for (const size_t place : places) {
    ThrowIfStopped();
    const Item& item = items[place];
    group.push_back(&meshes.emplace_back(*item.mesh, *item.material, item.transform));
    triangles += group.back()->TriangleCount();
  }
  KeepSurfaces(group);
  MarkTwins(group, triangles);
  for (size_t i = 0; i < places.size(); ++i) items[places[i]].marks = meshes[i].marks;
}

}  // namespace rasterd
