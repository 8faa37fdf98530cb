#include "core/shade/pbr/map_reader.h"

namespace rasterd {
namespace {

bool HaveSameFootprints(const TextureMap& a, const TextureMap& b) {
  return a.uv_set == b.uv_set && a.uv_transform == b.uv_transform && a.sampler == b.sampler &&
         a.texture->width == b.texture->width && a.texture->height == b.texture->height &&
         a.texture->levels == b.texture->levels;
}

}  // namespace

const Lanes<int32_t>* MapReader::Read(MapKind kind) {
  const TextureMap& map = inputs_.surface.material->Map(kind);
  if (!map.texture) return nullptr;
  const int count = inputs_.run.count;
  if (last_ == nullptr || last_->uv_set != map.uv_set) {
    InterpolateUvs(inputs_.planes.Of(UvsOf(map)), inputs_.run, uvs_);
  }
  const bool same_places = last_ != nullptr && HaveSameFootprints(*last_, map);
  if (!same_places) {
    FindFootprints(map, inputs_.frame.viewport.pipeline.filter, uvs_, count, footprints_);
  }
  if (!same_places || last_->texture != map.texture) FilterTexels(map, footprints_, count, texels_);
  last_ = &map;
  return &texels_;
}

}  // namespace rasterd
