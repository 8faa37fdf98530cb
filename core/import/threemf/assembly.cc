#include "core/import/threemf/assembly.h"

#include <algorithm>
#include <utility>

#include "core/import/limits.h"

namespace rasterd {
namespace {

template <class Visit>
void ForEachPart(const Assembly& assembly, const Mat4& transform, const Visit& visit) {
  ThrowIfStopped();
  for (const Part& part : assembly.leaf.parts) visit(part, transform * assembly.leaf.transform);
  for (const Assembly::Component& child : assembly.components) {
    ForEachPart(*child.assembly, transform * child.transform, visit);
  }
}

void AddUp(const Assembly& assembly, uint64_t& parts, uint64_t& primitives) {
  CheckLimit(parts += assembly.leaf.parts.size(), kModelInstances);
  for (const Part& part : assembly.leaf.parts) primitives += part.mesh->PrimitiveCount();
  for (const Assembly::Component& child : assembly.components) {
    AddUp(*child.assembly, parts, primitives);
  }
}

// Whether the last node can hold one more instance, which takes a third of a node's memory. With
// several parts, that would change the order of drawing.
bool Repeats(const Node& leaf, int32_t parent, uint32_t plate, const std::vector<Node>& nodes) {
  if (leaf.parts.size() != 1 || nodes.empty()) return false;
  const Node& last = nodes.back();
  return last.parent == parent && last.plate == plate && last.parts.size() == 1 &&
         last.parts[0].mesh == leaf.parts[0].mesh;
}

void Place(const Assembly::Component& component, int32_t parent, uint32_t plate,
           std::vector<Node>& nodes) {
  const Assembly& assembly = *component.assembly;
  ThrowIfStopped();
  const Mat4 transform = component.transform * assembly.leaf.transform;
  if (Repeats(assembly.leaf, parent, plate, nodes)) {
    Node& node = nodes.back();
    if (node.instances.empty()) node.instances.push_back(std::exchange(node.transform, {}));
    node.instances.push_back(transform);
    return;
  }
  const auto index = static_cast<int32_t>(nodes.size());
  nodes.push_back(
      {.parent = parent, .transform = transform, .parts = assembly.leaf.parts, .plate = plate});
  for (const Assembly::Component& child : assembly.components) Place(child, index, plate, nodes);
}

}  // namespace

void Assembly::Add(const Component& component) {
  const Assembly& child = *component.assembly;
  components.push_back(component);
  depth = std::max(depth, child.depth + 1);
  CheckLimit(depth, kModelNesting);
  CheckLimit(instances += child.instances, kModelInstances);
  CheckLimit(triangles += child.triangles, kModelPrimitives);
  CheckLimit(beams += child.beams, kModelPrimitives);
}

void Assembly::Build(const ObjectContext& context) {
  if (mesh) leaf = ReadMeshObject(*mesh, context);
  if (!operation) return;
  CheckSize(*this);
  std::vector<Operand> operands;
  for (const Component& component : components) {
    Operand& operand = operands.emplace_back();
    ForEachPart(*component.assembly, component.transform, [&](const Part& part, const Mat4& place) {
      operand.push_back({&part, place});
    });
  }
  leaf = Combine(*operation, operands);
  components.clear();
}

void CheckSize(const Assembly& assembly) {
  uint64_t parts = 0;
  uint64_t primitives = 0;
  AddUp(assembly, parts, primitives);
  CheckLimit(primitives, kModelPrimitives);
}

Bounds BoxOf(const Assembly::Component& item) {
  Bounds box;
  ForEachPart(*item.assembly, item.transform, [&](const Part& part, const Mat4& place) {
    for (int i = 0; i < 8; ++i) box.Add(TransformPoint(place, part.mesh->bounds.Corner(i)));
  });
  return box;
}

void PlaceItem(const Assembly::Component& item, uint32_t plate, std::vector<Node>& nodes) {
  Place(item, Node::kRoot, plate, nodes);
}

}  // namespace rasterd
