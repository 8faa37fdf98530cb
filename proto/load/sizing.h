#pragma once
#include <map>

#include "proto/load/assets.h"
#include "proto/scene_spec.h"

namespace rasterd {

// For each object whose `unit` or `fit` changes it, the matrix that comes before its transform. A
// model is measured at its object's own time, so its size holds through the views.
std::map<size_t, Mat4> FindSizings(const SceneSpec& spec, const Assets& assets);

}  // namespace rasterd
