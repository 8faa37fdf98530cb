#pragma once
#include <cstddef>
#include <vector>

#include "proto/load/assets.h"
#include "proto/scene_spec.h"

namespace rasterd {

// How the animated models stand in a view of {"frames": N}: each plays on from its own time.
// Empty if no model is animated, or the scene has other views.
std::vector<ObjectChange> ChangesInFrame(const SceneSpec& spec, const Assets& assets, size_t frame);

}  // namespace rasterd
