#pragma once
#include <map>
#include <span>

#include "core/scene/colormap.h"
#include "proto/scene_spec.h"

namespace rasterd {

// Colours objects by their `scalars`. Those with one colour map share its texture.
class ScalarColors {
 public:
  // The object must have scalars, and `index` is its position in the scene. Throws if it is a model
  // whose vertices they do not fit.
  void Apply(const ObjectSpec& object, size_t index, std::span<Item> items);

 private:
  std::map<Colormap, TextureMap> maps_;
};

}  // namespace rasterd
