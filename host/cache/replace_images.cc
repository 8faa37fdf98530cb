#include "host/cache/replace_images.h"

#include <algorithm>
#include <map>
#include <memory>

namespace rasterd {
namespace {

// Replaces what a pointer shares, once for all who share it.
template <class T>
class Copies {
 public:
  template <class Make>
  void Replace(std::shared_ptr<const T>& pointer, const Make& make) {
    if (!pointer) return;
    std::shared_ptr<const T>& copy = copies_[pointer];
    if (!copy) copy = std::make_shared<const T>(make(*pointer));
    pointer = copy;
  }

 private:
  std::map<std::shared_ptr<const T>, std::shared_ptr<const T>> copies_;
};

}  // namespace

void ReplaceImages(Model& model, const std::function<EncodedImage(const EncodedImage&)>& replace) {
  Copies<EncodedImage> images;
  Copies<Material> materials;
  Copies<std::vector<VariantMaterial>> variant_lists;
  const auto replace_in = [&](std::shared_ptr<const Material>& pointer) {
    const auto has_image = [](const TextureMap& map) { return map.image != nullptr; };
    if (std::ranges::none_of(pointer->maps, has_image)) return;
    materials.Replace(pointer, [&](Material material) {
      for (TextureMap& map : material.maps) images.Replace(map.image, replace);
      return material;
    });
  };
  for (Node& node : model.nodes) {
    ThrowIfStopped();
    for (Part& part : node.parts) {
      replace_in(part.material);
      variant_lists.Replace(part.variants, [&](std::vector<VariantMaterial> variants) {
        for (VariantMaterial& variant : variants) replace_in(variant.material);
        return variants;
      });
    }
  }
}

}  // namespace rasterd
