#pragma once
#include "proto/scene_spec.h"

namespace rasterd {

// Whether any camera gives a distortion.
bool HasLens(const SceneSpec& spec);

// Throws if the scene asks for something that cannot be drawn through a lens. The error's pointer
// is within the camera that has one.
void CheckBendable(const SceneSpec& spec);

}  // namespace rasterd
