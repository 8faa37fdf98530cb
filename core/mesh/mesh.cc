#include "core/mesh/mesh.h"

#include <utility>

#include "core/mesh/vertices.h"

namespace rasterd {

std::shared_ptr<const Mesh> FinishMesh(Mesh mesh) {
  mesh.bounds = BoundsOf(mesh.positions);
  return std::make_shared<const Mesh>(std::move(mesh));
}

}  // namespace rasterd
