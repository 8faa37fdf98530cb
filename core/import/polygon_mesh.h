#pragma once
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/import/surface.h"
#include "core/mesh/face_numbers.h"
#include "core/scene/model.h"

namespace rasterd {

struct PointWeight {
  uint32_t point;
  uint32_t joint;
  float weight;
};

// Geometry as FBX and DAE hold it: polygons between points, with values at their corners, and with
// slots to which each instance gives its own materials. Every number of a point must be in range.
struct PolygonMesh {
  Topology topology = Topology::kTriangles;
  std::span<const Vec3f> points;
  Buffer<uint32_t> corners;  // the point at each
  // The corners of each polygon, which add up to all. If it is empty, the corners are those of
  // triangles, lines or points.
  Buffer<uint32_t> sizes;
  Buffer<uint32_t> slots;   // for each polygon or primitive; if empty, all are 0
  SharedFaceNumbers faces;  // of those, among the faces of the mesh in the file

  // Their ids are one for each corner. An id that is out of range counts as kNoId.
  CornerValues<Vec3f> normals;
  std::array<CornerValues<Vec2f>, 2> uvs;
  CornerValues<Color> colors;

  std::span<const ShapeSequence> sequences;       // their vertices are points
  std::span<const PointWeight> weights;           // in any order; joints are below kSkinJoints
  std::span<const float> dual_quaternion_shares;  // none, or one for each point
};

// The primitives of one slot.
class MeshPiece {
 public:
  MeshPiece(uint32_t slot, Mesh mesh, std::shared_ptr<const Deformation> deformation);

  [[nodiscard]] uint32_t Slot() const { return slot_; }
  // Once the file's meshes before this one have been counted. It holds for all the piece's parts.
  void NumberFacesAfter(const FaceCounts& earlier);
  // A null material stands for the default one. A colour texture replaces vertex colours, which are
  // then usually a game's masks. They replace a grey material's colour, and multiply any other.
  Part WithMaterial(const std::shared_ptr<const Material>& material);

 private:
  uint32_t slot_;
  std::shared_ptr<FaceNumbers> faces_;  // the mesh's
  std::shared_ptr<const Mesh> mesh_;
  std::shared_ptr<const Mesh> uncolored_;  // made when it is first needed
  std::shared_ptr<const Deformation> deformation_;
  std::shared_ptr<const Material> last_material_;
  std::shared_ptr<const Material> last_under_colors_;
};

// One piece for each slot that is used, by rising slot. Polygons are triangulated, and those of
// fewer than three corners skipped. Normals are mended or generated. Colours that are all white or
// all black were never painted, and are dropped. Time and memory follow the corners, the points and
// the highest slot. May be called from several threads.
std::vector<MeshPiece> MakePieces(PolygonMesh polygons);

}  // namespace rasterd
