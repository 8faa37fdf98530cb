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

// Four of the joints that move a vertex.
struct Influences {
  std::array<uint16_t, 4> joints;
  std::array<float, 4> weights;
};

// How one mesh can change its shape.
struct Deformation {
  std::vector<MorphTarget> targets;
  std::vector<Buffer<Influences>> influences;  // each has one entry for each position
};

// `mesh` morphed by `weights`, one for each target, and then skinned by `joints` unless there are
// none. Missing weights are zero, and a joint past the last has no influence.
std::shared_ptr<const Mesh> Deform(const Mesh& mesh, const Deformation& deformation,
                                   std::span<const double> weights, std::span<const Mat4> joints);

}  // namespace rasterd
