#pragma once
#include <optional>
#include <vector>

#include "core/scene/scene.h"
#include "core/shade/shadow/shadow_map.h"

namespace rasterd {

// Past this many lights with shadows, the dimmest get no maps.
inline constexpr size_t kMostMappedShadows = 16;

// Whether maps are wanted for it under this shading.
bool HasMappedShadow(const Light& light, const Scene& scene, Shading shading);

struct LightShadows {
  // One for each of the scene's lights that is not ambient. Those that cast none have no maps.
  std::vector<LightShadow> of_lights;
  LightShadow of_studio_key;
};

}  // namespace rasterd
