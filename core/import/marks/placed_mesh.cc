#include "core/import/marks/placed_mesh.h"

#include <algorithm>
#include <utility>

#include "core/base/stopping.h"
#include "core/mesh/vertices.h"

namespace rasterd {

PlacedMesh::PlacedMesh(const Mesh& own_mesh, const Material& own_material, const Mat4& to_others)
    : mesh(&own_mesh),
      material(&own_material),
      transform(to_others),
      mirrored(Determinant3(to_others) < 0),
      box(TransformBox(to_others, own_mesh.bounds)) {}

void PlacedMesh::Mark(std::span<const uint8_t> chosen, uint8_t mark) {
  if (std::ranges::all_of(chosen, [](uint8_t entry) { return entry == 0; })) return;
  FaceMarks made = {.of_triangle = Buffer<uint8_t>(chosen.size()), .of_all = UINT8_MAX};
  ForEachIndex(chosen.size(), [&](size_t t) {
    made.of_triangle[t] = (marks ? marks->of_triangle[t] : 0) | (chosen[t] != 0 ? mark : 0);
    made.of_any |= made.of_triangle[t];
    made.of_all &= made.of_triangle[t];
  });
  marks = std::make_shared<const FaceMarks>(std::move(made));
}

Bounds BoxAround(PlacedMeshes meshes) {
  Bounds box;
  for (const PlacedMesh* placed : meshes) box.Add(placed->box);
  return box;
}

SnapGrid::SnapGrid(PlacedMeshes meshes) {
  // A vast ground must not make the cells too coarse for what stands on it.
  constexpr double kMostSizesOfBusiest = 16;
  const Bounds box = BoxAround(meshes);
  const PlacedMesh* busiest = std::ranges::max(meshes, {}, &PlacedMesh::TriangleCount);
  const double size = Length(box.Size());
  const double detailed_size = std::min(size, kMostSizesOfBusiest * Length(busiest->box.Size()));
  cell_size_ = std::max(size * 0x1p-30, detailed_size * 0x1p-19);
  cells_per_unit_ = 1 / cell_size_;
  origin_ = box.low - Vec3{2.5, 2.5, 2.5} * cell_size_;
}

JoinedTriangles::JoinedTriangles(PlacedMeshes meshes, const SnapGrid& lattice) {
  std::vector<size_t> first_vertices = {0};
  size_t triangles = 0;
  for (const PlacedMesh* placed : meshes) {
    first_vertices.push_back(first_vertices.back() + placed->mesh->positions.size());
    triangles += placed->TriangleCount();
  }
  const Welded<IndexTriple> cells =
      Weld<IndexTriple>(first_vertices.back(), [&](size_t vertex, std::span<IndexTriple> keys) {
        size_t m = std::ranges::upper_bound(first_vertices, vertex) - first_vertices.begin() - 1;
        for (IndexTriple& key : keys) {
          while (vertex == first_vertices[m + 1]) ++m;
          key = lattice.CellOf(meshes[m]->Position(vertex++ - first_vertices[m]));
        }
      });
  points = MakeBuffer(cells.keys.size(), [&](size_t i) { return lattice.PointOf(cells.keys[i]); });
  const auto nowhere =
      static_cast<uint32_t>(std::ranges::find(cells.keys, SnapGrid::kNowhere) - cells.keys.begin());
  corners.resize(3 * triangles);
  uint32_t* out = corners.data();
  StopCheck check;
  for (size_t m = 0; m < meshes.size(); ++m) {
    for (size_t t = 0; t < meshes[m]->TriangleCount(); ++t) {
      check.Step();
      std::array<uint32_t, 3> ids = meshes[m]->Vertices(t);
      for (uint32_t& id : ids) id = cells.ids[first_vertices[m] + id];
      if (std::ranges::count(ids, nowhere) > 0) ids.fill(nowhere);
      out = std::ranges::copy(ids, out).out;
    }
  }
}

void MarkJoined(PlacedMeshes meshes, std::span<const uint8_t> chosen, uint8_t mark) {
  for (PlacedMesh* placed : meshes) {
    placed->Mark(chosen.first(placed->TriangleCount()), mark);
    chosen = chosen.subspan(placed->TriangleCount());
  }
}

}  // namespace rasterd
