#include "core/scene/mesh.h"

#include <utility>
#include <vector>

#include "core/base/parallel.h"

namespace rasterd {

std::shared_ptr<const Mesh> FinishMesh(Mesh mesh) {
  constexpr size_t kGrain = 1 << 15;
  std::vector<Bounds> parts(mesh.positions.size() / kGrain + 1);
  ParallelRanges(mesh.positions.size(), kGrain, [&](size_t begin, size_t end) {
    Bounds part;
    for (size_t i = begin; i < end; ++i) part.Add(Widen(mesh.positions[i]));
    parts[begin / kGrain] = part;
  });
  mesh.bounds = {};
  for (const Bounds& part : parts) mesh.bounds.Add(part);
  return std::make_shared<const Mesh>(std::move(mesh));
}

}  // namespace rasterd
