#include "core/import/threemf/object.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/recentre.h"
#include "core/import/threemf/looks.h"
#include "core/import/threemf/xml.h"

namespace rasterd {
namespace {

void CheckIndices(const MeshObject& mesh, const Mesh& geometry) {
  const size_t count = geometry.positions.size();
  const auto bad = std::ranges::find_if(geometry.indices, [&](uint32_t i) { return i >= count; });
  if (bad == geometry.indices.end()) return;
  throw mesh.part.Failure(fmt::format("Object {} uses vertex {}, but has {}, counted from 0.",
                                      ParseId(Attribute(mesh.object, "id")), *bad, count));
}

// Keeps the `stride` values of each triangle whose filament is not 0.
template <class T>
void KeepSolid(Buffer<T>& values, size_t stride, const Buffer<uint8_t>& filaments) {
  size_t kept = 0;
  ForEachIndex(values.size(), [&](size_t i) {
    if (filaments[i / stride] != 0) values[kept++] = values[i];
  });
  values.resize(kept);
}

void AddBeams(const MeshObject& mesh, const Buffer<Vec3f>& positions, Node& node,
              Warnings& warnings) {
  const pugi::xml_node beams = Child(Child(Child(mesh.object, "mesh"), "beamlattice"), "beams");
  RawSurface lines = {.mesh = {.topology = Topology::kLines}};
  for (const pugi::xml_node beam : Children(beams, "beam")) {
    lines.mesh.indices.push_back(ParseId(Attribute(beam, "v1")));
    lines.mesh.indices.push_back(ParseId(Attribute(beam, "v2")));
  }
  if (lines.mesh.indices.empty()) return;
  lines.mesh.positions = positions;
  CheckIndices(mesh, lines.mesh);
  node.parts = MakeParts(std::move(lines));
  warnings.Add({"unsupported_feature", "The beams of a lattice are drawn as lines."});
}

}  // namespace

Buffer<uint8_t> FilamentsOf(const MeshObject& mesh) {
  const MeshList& list = mesh.part.ListOf(Child(mesh.object, "mesh"), "triangles");
  const auto is_special = [&](const SlicerVolume& range) {
    return !range.solid || (range.filament != 0 && range.filament != mesh.filament);
  };
  if (list.painted_filaments.empty() && std::ranges::none_of(mesh.ranges, is_special)) return {};
  Buffer<uint8_t> filaments(list.indices.size() / 3, mesh.filament);
  size_t done = 0;
  for (const SlicerVolume& range : mesh.ranges) {
    const size_t end = std::min(size_t{range.last_triangle} + 1, filaments.size());
    for (done = std::max<size_t>(done, range.first_triangle); done < end; ++done) {
      if (is_special(range)) filaments[done] = range.solid ? range.filament : 0;
    }
  }
  for (size_t i = 0; i < list.painted_filaments.size(); ++i) {
    if (filaments[i] != 0 && list.painted_filaments[i] != 0)
      filaments[i] = list.painted_filaments[i];
  }
  return filaments;
}

Node ReadMeshObject(const MeshObject& mesh, std::span<const Rgba8> filament_colors,
                    LayerPainter& painter, Warnings& warnings) {
  const pugi::xml_node element = Child(mesh.object, "mesh");
  const MeshList& triangles = mesh.part.ListOf(element, "triangles");
  Recentred placed = Recentre(mesh.part.ListOf(element, "vertices").vertices);
  Node node = {.transform = Translation(placed.origin)};
  AddBeams(mesh, placed.positions, node, warnings);

  RawSurface surface;
  surface.mesh.positions = std::move(placed.positions);
  surface.mesh.indices = triangles.indices;
  CheckIndices(mesh, surface.mesh);
  Buffer<TriangleProperties> properties = triangles.properties;
  Buffer<uint8_t> filaments = FilamentsOf(mesh);
  if (std::ranges::count(filaments, 0) > 0) {
    KeepSolid(surface.mesh.indices, 3, filaments);
    KeepSolid(properties, 1, filaments);
    std::erase(filaments, 0);
    warnings.Add(SkippedVolumesWarning());
  }
  if (filament_colors.empty()) {
    filaments.clear();
  } else if (filaments.empty()) {
    filaments.assign(surface.mesh.PrimitiveCount(), mesh.filament);
  }
  const TriangleProperties fallback = {ParseId(Attribute(mesh.object, "pid")),
                                       {ParseId(Attribute(mesh.object, "pindex")), kNoId, kNoId}};
  const std::vector<Part> parts =
      DressObject(std::move(surface), {properties, fallback, filaments, filament_colors},
                  mesh.part.resources, painter, warnings);
  node.parts.insert(node.parts.begin(), parts.begin(), parts.end());
  return node;
}

}  // namespace rasterd
