#pragma once
#include <vector>

#include "core/frame/pass.h"

namespace rasterd {

// Whether light passes through any surface.
bool HasGlass(const Subject& subject);

// All but the glass, in a scene that has some.
struct Solids {
  explicit Solids(const Subject& subject);

  std::vector<Item> items;
  Drawables drawables;
};

}  // namespace rasterd
