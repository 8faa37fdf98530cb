#include "core/shade/surface.h"

#include <map>
#include <tuple>

#include "core/raster/stop_points.h"
#include "core/shade/pbr/features.h"

namespace rasterd {
namespace {

Surface MakeSurface(const Material& material, Shading shading, bool vertex_colors) {
  Surface surface{&material, shading, vertex_colors, 0, 0};
  if (const TextureMap& map = material.Map(MapKind::kBaseColor); map.texture) {
    surface.for_base_color |= Only(UvsOf(map));
  }
  if (vertex_colors) surface.for_base_color |= Only(Varying::kColor);
  if (vertex_colors && surface.HasAlpha()) surface.for_base_color |= Only(Varying::kAlpha);
  surface.for_shading = surface.for_base_color;
  if (shading == Shading::kVertex) {
    surface.for_shading |= Only(Varying::kLight);
  } else if (shading != Shading::kUnlit) {
    surface.for_shading |= Only(Varying::kNormal);
  }
  if (shading != Shading::kPbr) return surface;
  for (const TextureMap& map : material.maps) {
    if (map.texture) surface.for_shading |= Only(UvsOf(map));
  }
  if (TangentMap(material) != nullptr) {
    surface.for_shading |= Only(Varying::kTangent) | Only(Varying::kBitangent);
  }
  return surface;
}

}  // namespace

SurfaceTable::SurfaceTable(std::span<const Item> items, Shading shading) {
  std::map<std::tuple<const Material*, Shading, bool>, uint32_t> numbers;
  of_item.reserve(items.size());
  for (const Item& item : items) {
    ThrowIfStoppedAt(of_item.size());
    const Mesh& mesh = *item.mesh;
    const bool has_normals = mesh.topology == Topology::kTriangles || !mesh.normals.empty();
    const Shading own = has_normals && !item.material->unlit ? shading : Shading::kUnlit;
    const auto [entry, is_new] =
        numbers.try_emplace({item.material.get(), own, !mesh.colors.empty()}, surfaces.size());
    if (is_new) surfaces.push_back(MakeSurface(*item.material, own, !mesh.colors.empty()));
    of_item.push_back(entry->second);
  }
}

}  // namespace rasterd
