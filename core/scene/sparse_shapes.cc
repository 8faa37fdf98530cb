#include "core/scene/sparse_shapes.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/stopping.h"

namespace rasterd {
namespace {

struct WeightedShape {
  const SparseShape* shape;  // null for the mesh as it was
  double weight;
};

// Adds the two shapes between which `weight` lies.
void AddShapesAt(const ShapeSequence& sequence, double weight, std::vector<WeightedShape>& shapes) {
  std::vector<WeightedShape> stops;
  for (const SparseShape& shape : sequence) {
    if (shape.full_weight != 0) stops.push_back({&shape, shape.full_weight});
  }
  if (stops.empty()) return;
  stops.insert(std::ranges::upper_bound(stops, 0.0, {}, &WeightedShape::weight), {nullptr, 0});
  const auto to = std::ranges::upper_bound(stops.begin() + 1, stops.end() - 1, weight, {},
                                           &WeightedShape::weight);
  const auto from = to - 1;
  const double t =
      to->weight > from->weight ? (weight - from->weight) / (to->weight - from->weight) : 1;
  if (from->shape != nullptr && t != 1) shapes.push_back({from->shape, 1 - t});
  if (to->shape != nullptr && t != 0) shapes.push_back({to->shape, t});
}

// For each vertex, the sum of its triangles' normals, by their areas.
std::vector<Vec3> FaceNormalSums(const Mesh& mesh) {
  std::vector<Vec3> sums(mesh.positions.size());
  ForEachIndex(mesh.PrimitiveCount(), [&](size_t triangle) {
    const uint32_t* corners = &mesh.indices[3 * triangle];
    const auto point = [&](size_t corner) { return Widen(mesh.positions[corners[corner]]); };
    const Vec3 normal = Cross(point(1) - point(0), point(2) - point(0));
    for (size_t corner = 0; corner < 3; ++corner) sums[corners[corner]] += normal;
  });
  return sums;
}

}  // namespace

void ApplySequences(std::span<const ShapeSequence> sequences, std::span<const double> weights,
                    Mesh& mesh) {
  std::vector<WeightedShape> shapes;
  for (size_t i = 0; i < std::min(sequences.size(), weights.size()); ++i) {
    if (weights[i] != 0) AddShapesAt(sequences[i], weights[i], shapes);
  }
  if (shapes.empty()) return;
  const bool lit = mesh.topology == Topology::kTriangles && !mesh.normals.empty();
  const std::vector<Vec3> before = lit ? FaceNormalSums(mesh) : std::vector<Vec3>();
  for (const WeightedShape& entry : shapes) {
    ThrowIfStopped();
    ForEachIndex(entry.shape->vertices.size(), [&](size_t i) {
      Vec3f& position = mesh.positions[entry.shape->vertices[i]];
      position = Narrow(Widen(position) + Widen(entry.shape->offsets[i]) * entry.weight);
    });
  }
  if (!lit) return;
  const std::vector<Vec3> after = FaceNormalSums(mesh);
  ForEachIndex(after.size(), [&](size_t i) {
    if (after[i] == before[i]) return;
    const Vec3 turned =
        Normalize(Widen(mesh.normals[i]) + Normalize(after[i]) - Normalize(before[i]));
    if (Length(turned) > 0) mesh.normals[i] = Narrow(turned);
  });
}

}  // namespace rasterd
