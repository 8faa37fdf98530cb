#pragma once
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/mesh/weld.h"
#include "core/scene/extent.h"
#include "core/scene/face_marks.h"
#include "core/scene/scene.h"

namespace rasterd {

// A mesh among others, with the marks that it has been given so far.
struct PlacedMesh {
  // The mesh and the material must outlive it.
  PlacedMesh(const Mesh& own_mesh, const Material& own_material, const Mat4& to_others);

  // 0 for lines and points.
  [[nodiscard]] size_t TriangleCount() const {
    return mesh->topology == Topology::kTriangles ? mesh->PrimitiveCount() : 0;
  }
  // Counter-clockwise from the front, also under a mirror.
  [[nodiscard]] std::array<uint32_t, 3> Vertices(size_t triangle) const {
    const uint32_t* index = &mesh->indices[3 * triangle];
    return {index[0], index[mirrored ? 2 : 1], index[mirrored ? 1 : 2]};
  }
  [[nodiscard]] Vec3 Position(size_t vertex) const {
    return TransformPoint(transform, Widen(mesh->positions[vertex]));
  }
  [[nodiscard]] std::array<Vec3, 3> Corners(size_t triangle) const {
    const auto [a, b, c] = Vertices(triangle);
    return {Position(a), Position(b), Position(c)};
  }
  // `chosen` has an entry for each triangle, which is 0 for those to leave alone.
  void Mark(std::span<const uint8_t> chosen, uint8_t mark);

  const Mesh* mesh;
  const Material* material;
  Mat4 transform;
  bool mirrored;
  Bounds box;
  std::shared_ptr<const FaceMarks> marks;
};

using PlacedMeshes = std::span<PlacedMesh* const>;

Bounds BoxAround(PlacedMeshes meshes);

// Cells so fine that the points in one differ only by rounding.
class SnapGrid {
 public:
  // The cell of all points that are not finite.
  static constexpr IndexTriple kNowhere = {0, 0, 0};

  explicit SnapGrid(PlacedMeshes meshes);

  [[nodiscard]] IndexTriple CellOf(Vec3 point) const {
    const Vec3 p = (point - origin_) * cells_per_unit_;
    const auto fits = [](double value) { return value >= 1 && value < 0x1p31; };
    if (!(fits(p.x) && fits(p.y) && fits(p.z))) return kNowhere;
    return {static_cast<uint32_t>(p.x), static_cast<uint32_t>(p.y), static_cast<uint32_t>(p.z)};
  }
  [[nodiscard]] Vec3 PointOf(const IndexTriple& cell) const {
    return origin_ + Vec3{cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5} * cell_size_;
  }
  [[nodiscard]] double CellSize() const { return cell_size_; }

 private:
  Vec3 origin_;
  double cell_size_;
  double cells_per_unit_;
};

// The triangles of several meshes in one list, over one point for each cell that they touch.
struct JoinedTriangles {
  JoinedTriangles(PlacedMeshes meshes, const SnapGrid& lattice);

  [[nodiscard]] size_t Count() const { return corners.size() / 3; }
  // Whether its corners are three points, all finite.
  [[nodiscard]] bool IsProper(size_t triangle) const {
    const uint32_t* corner = &corners[3 * triangle];
    return corner[0] != corner[1] && corner[1] != corner[2] && corner[2] != corner[0];
  }
  // Towards its front, and as long as twice its area.
  [[nodiscard]] Vec3 Normal(size_t triangle) const {
    const uint32_t* corner = &corners[3 * triangle];
    return Cross(points[corner[1]] - points[corner[0]], points[corner[2]] - points[corner[0]]);
  }
  // The corner that is `steps` further round its triangle.
  static size_t Turn(size_t corner, size_t steps) { return corner / 3 * 3 + (corner + steps) % 3; }

  Buffer<Vec3> points;
  Buffer<uint32_t> corners;  // places in `points`
};

// As PlacedMesh::Mark, with the entries of all the meshes in one list.
void MarkJoined(PlacedMeshes meshes, std::span<const uint8_t> chosen, uint8_t mark);

}  // namespace rasterd
