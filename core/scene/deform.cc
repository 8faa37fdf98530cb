#include "core/scene/deform.h"

#include <algorithm>
#include <utility>

#include "core/base/parallel.h"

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

// The weighted mean of the joints that move vertex `i`. With no weight, it follows the first joint.
Mat4 BlendJoints(const Deformation& deformation, std::span<const Mat4> joints, size_t i) {
  Mat4 sum = Scaling({0, 0, 0});
  double total = 0;
  for (const Buffer<Influences>& set : deformation.influences) {
    for (size_t k = 0; k < 4; ++k) {
      const double weight = set[i].weights[k];
      if (!(weight > 0) || set[i].joints[k] >= joints.size()) continue;
      const Mat4& joint = joints[set[i].joints[k]];
      for (size_t row = 0; row < 3; ++row) {
        for (size_t column = 0; column < 4; ++column)
          sum[row][column] += weight * joint[row][column];
      }
      total += weight;
    }
  }
  return total > 0 ? Scaling({1 / total, 1 / total, 1 / total}) * sum : joints.front();
}

}  // namespace

std::shared_ptr<const Mesh> Deform(const Mesh& mesh, const Deformation& deformation,
                                   std::span<const double> weights, std::span<const Mat4> joints) {
  std::vector<size_t> active;
  for (size_t t = 0; t < std::min(weights.size(), deformation.targets.size()); ++t) {
    if (weights[t] != 0) active.push_back(t);
  }
  Mesh result = mesh;
  const auto deform_vertex = [&](size_t i) {
    const Vec4f tangent = mesh.tangents.empty() ? Vec4f{} : mesh.tangents[i];
    Vertex vertex = {Widen(mesh.positions[i]), EntryOrZero(mesh.normals, i),
                     Vec3{tangent.x, tangent.y, tangent.z}};
    for (const size_t t : active) {
      const MorphTarget& target = deformation.targets[t];
      vertex.position += EntryOrZero(target.positions, i) * weights[t];
      vertex.normal += EntryOrZero(target.normals, i) * weights[t];
      vertex.tangent += EntryOrZero(target.tangents, i) * weights[t];
    }
    if (!joints.empty()) {
      const Mat4 skin = BlendJoints(deformation, joints, i);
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
