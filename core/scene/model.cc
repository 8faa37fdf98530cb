#include "core/scene/model.h"

#include <set>

namespace rasterd {

std::vector<std::shared_ptr<const Material>> MaterialsOf(const Model& model) {
  std::vector<std::shared_ptr<const Material>> materials;
  std::set<const void*> seen;
  const auto add = [&](const std::shared_ptr<const Material>& material) {
    if (seen.insert(material.get()).second) materials.push_back(material);
  };
  for (const Node& node : model.nodes) {
    for (const Part& part : node.parts) {
      add(part.material);
      if (!part.variants || !seen.insert(part.variants.get()).second) continue;
      for (const VariantMaterial& variant : *part.variants) add(variant.material);
    }
  }
  return materials;
}

std::vector<std::shared_ptr<const EncodedImage>> ImagesOf(const Model& model) {
  std::vector<std::shared_ptr<const EncodedImage>> images;
  std::set<const EncodedImage*> seen;
  for (const auto& material : MaterialsOf(model)) {
    for (const TextureMap& map : material->maps) {
      if (map.image && seen.insert(map.image.get()).second) images.push_back(map.image);
    }
  }
  return images;
}

}  // namespace rasterd
