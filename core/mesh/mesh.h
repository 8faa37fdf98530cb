#pragma once
#include <array>
#include <cstdint>
#include <memory>

#include "core/base/buffer.h"
#include "core/math/bounds.h"
#include "core/math/color.h"
#include "core/math/vector.h"

namespace rasterd {

struct FaceNumbers;

// The value is the number of indices in a primitive.
enum class Topology { kPoints = 1, kLines = 2, kTriangles = 3 };

// Each attribute is empty or has one entry for each position, and each index is below
// positions.size(): the kernels trust both. Positions need not be finite. Drawing transforms every
// position, so parts with different materials are separate meshes, each with its own vertices.
struct Mesh {
  Topology topology = Topology::kTriangles;
  Buffer<Vec3f> positions;
  // Unit length, on the side from which the triangle is counter-clockwise. Without them triangles
  // are flat-shaded, and lines and points are not lit.
  Buffer<Vec3f> normals;
  Buffer<Vec4f> tangents;            // as in glTF
  std::array<Buffer<Vec2f>, 2> uvs;  // (0, 0) is an image's top left
  Buffer<Color> colors;              // multiplies the base colour
  Buffer<uint32_t> indices;          // for points too
  // For a point cloud, the side of a square that closes its gaps, in the mesh's units. With 0, a
  // point is one pixel.
  float point_size = 0;
  Bounds bounds;  // of the finite positions; set by FinishMesh
  // Where each primitive's face stands in its file. Without them, they count from 1 in order.
  std::shared_ptr<const FaceNumbers> faces;

  [[nodiscard]] size_t PrimitiveCount() const {
    return indices.size() / static_cast<size_t>(topology);
  }
};

// Measures the mesh and makes it immutable. Every mesh that is drawn comes from here.
std::shared_ptr<const Mesh> FinishMesh(Mesh mesh);

}  // namespace rasterd
