#include "proto/load/scalar_colors.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "core/base/error.h"
#include "proto/vertex_scalars.h"

namespace rasterd {
namespace {

// Readers weld, split and renumber the vertices of anything else.
bool IsCloudInOrder(const Mesh& mesh) {
  return mesh.topology == Topology::kPoints && mesh.indices.size() == mesh.positions.size() &&
         std::ranges::adjacent_find(mesh.indices, std::greater_equal()) == mesh.indices.end();
}

void GiveToCloud(const Buffer<Vec2f>& uvs, size_t index, std::span<Item> items) {
  const std::string pointer = fmt::format("/objects/{}/scalars", index);
  if (items.size() != 1 || !IsCloudInOrder(*items[0].mesh)) {
    throw Error(ErrorKind::kInvalid, "not_a_cloud",
                fmt::format("{} needs a model that is one point cloud, as other models do not keep "
                            R"(their files' order of vertices. Give the geometry as "mesh".)",
                            pointer),
                pointer);
  }
  if (const size_t points = items[0].mesh->positions.size(); uvs.size() != points) {
    throw Error(ErrorKind::kInvalid, "wrong_count",
                fmt::format("{} has {} entries, and needs one for each of the model's {} points.",
                            pointer, uvs.size(), points),
                pointer);
  }
  Mesh cloud = *items[0].mesh;
  cloud.colors = Buffer<Color>();
  cloud.uvs[VertexScalars::kUvSet] = uvs;
  items[0].mesh = FinishMesh(std::move(cloud));
}

}  // namespace

void ScalarColors::Apply(const ObjectSpec& object, size_t index, std::span<Item> items) {
  const VertexScalars& scalars = *object.scalars;
  if (object.model) GiveToCloud(scalars.uvs, index, items);
  TextureMap& map = maps_[scalars.colormap];
  if (!map.texture) {
    map = MakeColormap(scalars.colormap);
    map.uv_set = VertexScalars::kUvSet;
  }
  for (Item& item : items) {
    Material material = *item.material;
    material.base_color = object.material.color.value_or(kWhite);
    material.alpha_mode = material.base_color.a < 1 ? AlphaMode::kBlend : AlphaMode::kOpaque;
    material.Map(MapKind::kBaseColor) = map;
    item.material = std::make_shared<const Material>(std::move(material));
  }
}

}  // namespace rasterd
