#include "core/scene/deform.h"

#include <algorithm>
#include <utility>

#include "core/base/parallel.h"
#include "core/scene/skinning.h"
#include "core/scene/sparse_shapes.h"

namespace rasterd {
namespace {

// What a mesh lacks stays zero.
struct Vertex {
  Vec3 position;
  Vec3 normal;
  Vec3 tangent;
};

Vec3 EntryOrZero(const Buffer<Vec3f>& values, size_t i) {
  return values.empty() ? Vec3{} : Widen(values[i]);
}

}  // namespace

std::shared_ptr<const Mesh> Deform(const Mesh& mesh, const Deformation& deformation,
                                   std::span<const double> weights, std::span<const Mat4> joints) {
  std::vector<size_t> active;
  for (size_t t = 0; t < std::min(weights.size(), deformation.targets.size()); ++t) {
    if (weights[t] != 0) active.push_back(t);
  }
  Mesh result = mesh;
  ApplySequences(deformation.sequences, weights, result);
  const JointBlender blender(deformation, joints);
  const auto deform_vertex = [&](size_t i) {
    const Vec4f tangent = mesh.tangents.empty() ? Vec4f{} : mesh.tangents[i];
    Vertex vertex = {Widen(result.positions[i]), EntryOrZero(result.normals, i),
                     Vec3{tangent.x, tangent.y, tangent.z}};
    for (const size_t t : active) {
      const MorphTarget& target = deformation.targets[t];
      vertex.position += EntryOrZero(target.positions, i) * weights[t];
      vertex.normal += EntryOrZero(target.normals, i) * weights[t];
      vertex.tangent += EntryOrZero(target.tangents, i) * weights[t];
    }
    if (!joints.empty()) {
      const Mat4 skin = blender.MatrixAt(i);
      vertex = {TransformPoint(skin, vertex.position),
                TransformDirection(NormalMatrix(skin), vertex.normal),
                TransformDirection(skin, vertex.tangent)};
    }
    result.positions[i] = Narrow(vertex.position);
    if (!mesh.normals.empty()) result.normals[i] = Narrow(Normalize(vertex.normal));
    if (mesh.tangents.empty()) return;
    const Vec3f along = Narrow(Normalize(vertex.tangent));
    result.tangents[i] = {along.x, along.y, along.z, tangent.w};
  };
  constexpr size_t kGrain = 1 << 11;
  ParallelRanges(mesh.positions.size(), kGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) deform_vertex(i);
  });
  return FinishMesh(std::move(result));
}

}  // namespace rasterd
