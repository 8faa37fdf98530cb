#include "core/scene/vertices.h"

#include <algorithm>
#include <limits>
#include <vector>

namespace rasterd {
namespace {

template <class T>
Bounds MeasureInParallel(std::span<const Vector3<T>> points) {
  constexpr size_t kGrain = 1 << 15;
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  std::vector<Bounds> parts(points.size() / kGrain + 1);
  ParallelRanges(points.size(), kGrain, [&](size_t begin, size_t end) {
    Vector3<T> low = {kInfinity, kInfinity, kInfinity};
    Vector3<T> high = -low;
    for (const Vector3<T> p : points.subspan(begin, end - begin)) {
      if (!IsFinite(p)) continue;
      low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
      high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
    }
    parts[begin / kGrain] = {{low.x, low.y, low.z}, {high.x, high.y, high.z}};
  });
  Bounds bounds;
  for (const Bounds& part : parts) bounds.Add(part);
  return bounds;
}

}  // namespace

void GatherVertices(const Mesh& from, std::span<const uint32_t> order, Mesh& to) {
  to.positions = Gather(from.positions, order);
  to.normals = Gather(from.normals, order);
  to.tangents = Gather(from.tangents, order);
  for (size_t set = 0; set < from.uvs.size(); ++set) to.uvs[set] = Gather(from.uvs[set], order);
  to.colors = Gather(from.colors, order);
}

Buffer<uint32_t> VertexNumbering::Renumber(std::span<uint32_t> indices) {
  Buffer<uint32_t> order(std::min(indices.size(), new_numbers_.size()) + 1);
  uint32_t used = 0;
  // Without a branch, which could not be predicted.
  for (uint32_t& index : indices) {
    const uint32_t known = new_numbers_[index];
    const uint32_t number = std::min(known, used);
    order[used] = index;
    new_numbers_[index] = number;
    used += static_cast<uint32_t>(known == kUnused);
    index = number;
  }
  order.resize(used);
  for (const uint32_t vertex : order) new_numbers_[vertex] = kUnused;
  return order;
}

void OrderVertices(Mesh& mesh) {
  const Buffer<uint32_t> order = VertexNumbering(mesh.positions.size()).Renumber(mesh.indices);
  GatherVertices(mesh, order, mesh);
}

Bounds BoundsOf(std::span<const Vec3f> points) { return MeasureInParallel(points); }
Bounds BoundsOf(std::span<const Vec3> points) { return MeasureInParallel(points); }

}  // namespace rasterd
