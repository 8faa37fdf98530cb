// A blended or masked mesh whose alpha turns out to be 1 all over is drawn as an opaque one, which
// is faster. A decal must not be, as it would lose its ties. This finds the meshes that may be one.
#include <algorithm>
#include <optional>
#include <vector>

#include "core/base/stopping.h"
#include "core/import/marks/searches.h"

namespace rasterd {
namespace {

// The middle of a triangle.
struct Probe {
  Vec3 point;
  size_t mesh;
};

std::vector<Probe> ChooseProbes(PlacedMeshes meshes) {
  constexpr size_t kProbes = 256;
  constexpr size_t kMostOfOneMesh = 8;
  constexpr size_t kMostMeshes = 4096;
  std::vector<size_t> layered;
  for (size_t m = 0; m < meshes.size() && layered.size() < kMostMeshes; ++m) {
    const Material& material = *meshes[m]->material;
    if (material.alpha_mode != AlphaMode::kOpaque && material.base_color.a >= 1) {
      layered.push_back(m);
    }
  }
  std::vector<Probe> probes;
  for (const size_t m : layered) {
    const size_t triangles = meshes[m]->TriangleCount();
    const size_t count = std::min({kProbes / layered.size() + 1, kMostOfOneMesh, triangles});
    for (size_t i = 0; i < count; ++i) {
      const auto [a, b, c] = meshes[m]->Corners(i * triangles / count);
      probes.push_back({(a + b + c) / 3.0, m});
    }
  }
  return probes;
}

bool LiesIn(Vec3 point, const std::array<Vec3, 3>& corners, double tolerance) {
  const Vec3 normal = Normalize(Cross(corners[1] - corners[0], corners[2] - corners[0]));
  if (normal == Vec3{0, 0, 0} || !(std::abs(Dot(point - corners[0], normal)) <= tolerance)) {
    return false;
  }
  for (int k = 0; k < 3; ++k) {
    const Vec3 inwards = Normalize(Cross(normal, corners[(k + 1) % 3] - corners[k]));
    if (Dot(point - corners[k], inwards) < -tolerance) return false;
  }
  return true;
}

// The probes are in the mesh's own space.
void FindProbesOn(const Mesh& mesh, std::vector<Probe> probes, double tolerance,
                  std::vector<bool>& is_decal) {
  const auto x_of = [](const Probe& probe) { return probe.point.x; };
  std::ranges::sort(probes, {}, x_of);
  Bounds all;
  for (const Probe& probe : probes) all.Add(probe.point);
  StopCheck check;
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    check.Step();
    const auto corner = [&](size_t k) { return Widen(mesh.positions[mesh.indices[i + k]]); };
    const std::array<Vec3, 3> corners = {corner(0), corner(1), corner(2)};
    Bounds box;
    for (const Vec3 point : corners) box.Add(point);
    if (!AreNear(box, all, tolerance)) continue;
    for (auto probe = std::ranges::lower_bound(probes, box.low.x - tolerance, {}, x_of);
         probe != probes.end() && probe->point.x <= box.high.x + tolerance; ++probe) {
      check.Step();
      if (AreNear(box, {probe->point, probe->point}, tolerance) &&
          LiesIn(probe->point, corners, tolerance)) {
        is_decal[probe->mesh] = true;
      }
    }
  }
}

}  // namespace

void MarkDecals(PlacedMeshes meshes) {
  constexpr double kTolerance = 1e-5;  // of the surface's size
  const std::vector<Probe> probes = ChooseProbes(meshes);
  if (probes.empty() || meshes.size() < 2) return;
  std::vector<bool> is_decal(meshes.size());
  for (const PlacedMesh* surface : meshes) {
    ThrowIfStopped();
    const std::optional<Mat4> to_mesh = Inverse(surface->transform);
    const double size = Length(surface->box.Size());
    const bool opaque = surface->material->alpha_mode == AlphaMode::kOpaque;
    std::vector<Probe> near;
    for (const auto& [point, m] : probes) {
      if (!to_mesh || !AreNear(surface->box, {point, point}, kTolerance * size)) continue;
      if (meshes[m] == surface || is_decal[m]) continue;
      const Vec3 own_point = TransformPoint(*to_mesh, point);
      if ((opaque || Length(meshes[m]->box.Size()) <= size) && IsFinite(own_point)) {
        near.push_back({own_point, m});
      }
    }
    if (near.empty()) continue;
    const Mesh& mesh = *surface->mesh;
    FindProbesOn(mesh, std::move(near), kTolerance * Length(mesh.bounds.Size()), is_decal);
  }
  for (size_t m = 0; m < meshes.size(); ++m) {
    if (!is_decal[m]) continue;
    meshes[m]->Mark(std::vector<uint8_t>(meshes[m]->TriangleCount(), 1), FaceMarks::kDecal);
  }
}

}  // namespace rasterd
