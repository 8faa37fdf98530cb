#pragma once
#include <memory>
#include <span>

#include "core/import/polygon_mesh.h"

namespace rasterd {

// Hands the weights and the shapes of a PolygonMesh's points on to the vertices at those points.
class PointDeformation {
 public:
  // The spans of `polygons` must outlive this.
  explicit PointDeformation(const PolygonMesh& polygons);

  // `points` has the point of each vertex.
  [[nodiscard]] std::shared_ptr<const Deformation> ForVertices(std::span<const uint32_t> points);

 private:
  void AddInfluences(std::span<const uint32_t> points, Deformation& deformation) const;
  void AddSequences(std::span<const uint32_t> points, Deformation& deformation);

  std::span<const ShapeSequence> sequences_;
  std::span<const float> dual_quaternion_shares_;
  Buffer<PointWeight> weights_;          // by point, and then the heaviest first
  std::vector<size_t> starts_;           // in `weights_`, of each point and of the end
  std::vector<uint32_t> last_vertices_;  // of each point; kNoId between calls
};

}  // namespace rasterd
