#pragma once
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/math/matrix.h"
#include "core/mesh/mesh.h"

namespace rasterd {

// Offsets from a mesh's attributes. Each is empty or has one entry for each position.
struct MorphTarget {
  Buffer<Vec3f> positions;
  Buffer<Vec3f> normals;
  Buffer<Vec3f> tangents;
};

// Offsets of some of a mesh's positions. The normals turn as the faces around them do.
struct SparseShape {
  double full_weight = 1;  // at which the mesh takes this shape; finite
  Buffer<uint32_t> vertices;
  Buffer<Vec3f> offsets;
};

// The shapes that one weight leads through, by rising full weight. At 0 the mesh is as it was.
using ShapeSequence = std::vector<SparseShape>;

// Four of the joints that move a vertex.
struct Influences {
  std::array<uint16_t, 4> joints;
  std::array<float, 4> weights;
};

// How one mesh can change its shape.
struct Deformation {
  // A weight drives the target and the sequence that have its place, if there are such.
  std::vector<MorphTarget> targets;
  std::vector<ShapeSequence> sequences;
  std::vector<Buffer<Influences>> influences;  // each has one entry for each position
  // Empty, or for each position from 0 to 1: how far dual quaternions replace linear blending.
  Buffer<float> dual_quaternion_shares;
};

// `mesh` morphed by `weights`, and then skinned by `joints` unless there are none. Missing weights
// are zero, and a joint past the last has no influence.
std::shared_ptr<const Mesh> Deform(const Mesh& mesh, const Deformation& deformation,
                                   std::span<const double> weights, std::span<const Mat4> joints);

}  // namespace rasterd
