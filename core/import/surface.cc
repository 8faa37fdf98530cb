#include "core/import/surface.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/limits.h"
#include "core/mesh/normals.h"
#include "core/mesh/point_cloud.h"
#include "core/mesh/split.h"
#include "core/mesh/vertices.h"
#include "core/mesh/weld.h"
#include "core/scene/strays.h"

namespace rasterd {
namespace {

template <class T>
void TakeValues(const CornerValues<T>& corners, const Buffer<IndexTriple>& keys, size_t column,
                T absent, Buffer<T>& attribute) {
  if (corners.ids.empty()) return;
  attribute = MakeBuffer(keys.size(), [&](size_t i) {
    return keys[i][column] == kNoId ? absent : corners.values[keys[i][column]];
  });
}

// Makes a vertex of each combination of a position and corner values. False if there are none.
bool ApplyCornerValues(RawSurface& surface) {
  Mesh& mesh = surface.mesh;
  const Buffer<uint32_t>& second = surface.uvs.ids;
  const Buffer<uint32_t>& third =
      surface.normals.ids.empty() ? surface.colors.ids : surface.normals.ids;
  if (second.empty() && third.empty()) return false;
  Welded<IndexTriple> vertices =
      Weld<IndexTriple>(mesh.indices.size(), [&](size_t i, std::span<IndexTriple> keys) {
        for (IndexTriple& key : keys) {
          key = {mesh.indices[i], second.empty() ? 0 : second[i], third.empty() ? 0 : third[i]};
          ++i;
        }
      });
  mesh.indices = std::move(vertices.ids);
  const Buffer<IndexTriple>& keys = vertices.keys;
  GatherVertices(mesh, MakeBuffer(keys.size(), [&](size_t i) { return keys[i][0]; }), mesh);
  TakeValues(surface.uvs, keys, 1, {0, 0}, mesh.uvs[0]);
  TakeValues(surface.normals, keys, 2, {0, 0, 0}, mesh.normals);
  TakeValues(surface.colors, keys, 2, kWhite, mesh.colors);
  return true;
}

// A large mesh of flat faces alone, such as voxels, looks the same without normals, and then needs
// a third of the vertices.
void DropFlatNormals(Mesh& mesh) {
  constexpr size_t kFewestWorthwhile = size_t{1} << 16;
  if (mesh.positions.size() < std::max(kFewestWorthwhile, mesh.PrimitiveCount())) return;
  StopCheck check;
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    check.Step();
    constexpr float kAlike = 0.999999F;
    const auto point = [&](size_t corner) {
      return Widen(mesh.positions[mesh.indices[i + corner]]);
    };
    const Vec3 face = Cross(point(1) - point(0), point(2) - point(0));
    const double least = kAlike * Length(face);
    for (size_t corner = 0; corner < 3; ++corner) {
      if (Dot(face, Widen(mesh.normals[mesh.indices[i + corner]])) < least) return;
    }
  }
  mesh.normals = Buffer<Vec3f>();
  Welded<Vec3f> welded = WeldPositions(mesh.positions);
  mesh.positions = std::move(welded.keys);
  mesh.indices = Gather(welded.ids, mesh.indices);
}

Mesh CompleteMesh(RawSurface surface) {
  Mesh& mesh = surface.mesh;
  // Triangles that do not touch are flat, and drawn so without normals in half the memory.
  constexpr size_t kCornersPerShared = 1000;
  if (surface.welded &&
      mesh.indices.size() - mesh.positions.size() <= mesh.indices.size() / kCornersPerShared) {
    ApplyCornerValues(surface);
    return std::move(mesh);
  }
  const bool generate =
      mesh.topology == Topology::kTriangles && mesh.normals.empty() && surface.normals.ids.empty();
  if (generate && surface.welded) {
    GenerateWeldedNormals(mesh);
    DropFlatNormals(mesh);
  } else if (generate) {
    GenerateNormals(mesh);
  }
  if (!ApplyCornerValues(surface) && !generate) OrderVertices(mesh);
  if (!generate) MendNormals(mesh);
  if (mesh.topology == Topology::kPoints) CompletePointCloud(mesh);
  return std::move(mesh);
}

Part MakePart(Mesh mesh, std::shared_ptr<const Material> material) {
  if (!material) {
    Material plain = {.colorless = true};
    if (!mesh.colors.empty()) plain.base_color = kWhite;
    material = std::make_shared<const Material>(std::move(plain));
  } else if (material->Map(MapKind::kBaseColor).image && !mesh.uvs[0].empty()) {
    mesh.colors = Buffer<Color>();
  }
  return {FinishMesh(std::move(mesh)), std::move(material)};
}

// Eastings and northings put a survey far from the origin in X and Y, while Z is an altitude, in
// metres or feet.
bool IsInMapCoordinates(const std::vector<Part>& parts, Vec3 origin) {
  constexpr double kLeastEasting = 1e3;
  constexpr double kLeastNorthing = 2e4;
  constexpr double kHighestGround = 3e4;
  Bounds box;
  for (const Part& part : parts) {
    // A cloud's invalid points would stretch it from the map's origin.
    const bool may_stray =
        part.mesh->topology == Topology::kPoints && part.mesh->bounds.Size().y > kLeastNorthing;
    box.Add(may_stray ? WithoutStrays(part.mesh).mesh->bounds : part.mesh->bounds);
  }
  const Vec3 centre = box.Centre() + origin;
  const double northing = std::abs(centre.y);
  return std::abs(centre.x) > std::max(kLeastEasting, box.Size().x) &&
         northing > std::max(kLeastNorthing, 2 * box.Size().y) &&
         std::abs(centre.z) < std::min(kHighestGround, northing / 4);
}

}  // namespace

void RawSurface::SetFaceColors(std::span<const Rgba8> face_colors, Buffer<Color>& palette) {
  const Welded<IndexTriple> distinct =
      Weld<IndexTriple>(face_colors.size(), [&](size_t face, std::span<IndexTriple> keys) {
        for (IndexTriple& key : keys) key = {std::bit_cast<uint32_t>(face_colors[face++]), 0, 0};
      });
  palette = MakeBuffer(distinct.keys.size(), [&](size_t i) {
    return ColorFromSrgb(std::bit_cast<Rgba8>(distinct.keys[i][0]));
  });
  colors = {palette,
            MakeBuffer(mesh.indices.size(), [&](size_t i) { return distinct.ids[i / 3]; })};
}

std::vector<Part> MakeParts(RawSurface surface,
                            std::span<const std::shared_ptr<const Material>> materials) {
  if (surface.mesh.indices.empty()) return {};
  CheckLimit(surface.mesh.PrimitiveCount(), kModelPrimitives);
  const Buffer<uint32_t> ids = std::move(surface.material_ids);
  std::vector<Part> parts;
  SplitMesh(CompleteMesh(std::move(surface)), ids, [&](uint32_t id, Mesh mesh, auto /*vertices*/) {
    parts.push_back(MakePart(std::move(mesh), materials[id]));
  });
  return parts;
}

std::vector<Part> MakeParts(RawSurface surface) {
  const std::shared_ptr<const Material> plain;
  return MakeParts(std::move(surface), {&plain, 1});
}

Model MakeModel(std::vector<Part> parts, Vec3 origin, Warnings warnings) {
  Model model;
  if (IsInMapCoordinates(parts, origin)) model.up = {0, 0, 1};
  model.nodes.push_back({.transform = Translation(origin), .parts = std::move(parts)});
  model.warnings = std::move(warnings);
  return model;
}

}  // namespace rasterd
