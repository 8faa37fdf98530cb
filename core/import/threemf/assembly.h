#pragma once
#include <optional>
#include <vector>

#include "core/import/threemf/booleans.h"
#include "core/import/threemf/object.h"

namespace rasterd {

// An object with all that it holds. Shared by its instances.
struct Assembly {
  struct Component {
    Mat4 transform;
    const Assembly* assembly;
  };

  // Throws if that passes a limit.
  void Add(const Component& component);
  // Makes `leaf`. The components must have theirs.
  void Build(const ObjectContext& context);

  std::optional<MeshObject> mesh;  // or else components
  std::vector<Component> components;
  // What makes one shape of the components. Without it, they are all drawn.
  std::optional<BooleanOperation> operation;
  Node leaf;
  bool complete = false;
  // With every instance counted.
  uint64_t instances = 1;
  uint64_t triangles = 0;
  uint64_t beams = 0;
  uint64_t depth = 0;
};

// These take assemblies that are built.

// Throws if all the instances of its parts are past a limit.
void CheckSize(const Assembly& assembly);
// A box around it, which is loose if it is turned.
Bounds BoxOf(const Assembly::Component& item);
// Appends the nodes of a build item.
void PlaceItem(const Assembly::Component& item, uint32_t plate, std::vector<Node>& nodes);

}  // namespace rasterd
