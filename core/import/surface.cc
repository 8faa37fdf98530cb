#include "core/import/surface.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/limits.h"
#include "core/mesh/normals.h"
#include "core/mesh/point_cloud.h"
#include "core/mesh/vertices.h"
#include "core/mesh/weld.h"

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
    Material plain;
    if (!mesh.colors.empty()) plain.base_color = kWhite;
    material = std::make_shared<const Material>(std::move(plain));
  } else if (material->Map(MapKind::kBaseColor).image && !mesh.uvs[0].empty()) {
    mesh.colors = Buffer<Color>();
  }
  return {FinishMesh(std::move(mesh)), std::move(material)};
}

std::vector<Part> SplitByMaterial(const Mesh& whole, std::span<const uint32_t> material_ids,
                                  std::span<const std::shared_ptr<const Material>> materials) {
  const auto corners = static_cast<size_t>(whole.topology);
  std::vector<size_t> counts(materials.size());
  ForEachIndex(material_ids.size(), [&](size_t i) { ++counts[material_ids[i]]; });
  std::vector<Buffer<uint32_t>> lists(materials.size());
  for (size_t id = 0; id < lists.size(); ++id) lists[id].reserve(counts[id] * corners);
  ForEachIndex(material_ids.size(), [&](size_t i) {
    for (size_t corner = 0; corner < corners; ++corner) {
      lists[material_ids[i]].push_back(whole.indices[i * corners + corner]);
    }
  });
  VertexNumbering numbering(whole.positions.size());
  std::vector<Part> parts;
  for (size_t id = 0; id < lists.size(); ++id) {
    if (lists[id].empty()) continue;
    Mesh mesh = {.topology = whole.topology, .point_size = whole.point_size};
    mesh.indices = std::move(lists[id]);
    GatherVertices(whole, numbering.Renumber(mesh.indices), mesh);
    parts.push_back(MakePart(std::move(mesh), materials[id]));
  }
  return parts;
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
  Mesh mesh = CompleteMesh(std::move(surface));
  if (std::ranges::adjacent_find(ids, std::not_equal_to()) != ids.end()) {
    return SplitByMaterial(mesh, ids, materials);
  }
  return {MakePart(std::move(mesh), materials[ids.empty() ? 0 : ids[0]])};
}

std::vector<Part> MakeParts(RawSurface surface) {
  const std::shared_ptr<const Material> plain;
  return MakeParts(std::move(surface), {&plain, 1});
}

Model MakeModel(std::vector<Part> parts, Vec3 origin, Warnings warnings) {
  Model model;
  model.nodes.push_back({.transform = Translation(origin), .parts = std::move(parts)});
  model.warnings = std::move(warnings);
  return model;
}

}  // namespace rasterd
