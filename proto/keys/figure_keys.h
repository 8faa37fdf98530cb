#pragma once
#include "proto/keys/keys.h"
#include "proto/scene_spec.h"

namespace rasterd {

// An object's sizes in pixels and its colour map. Its geometry and material must be declared first.
void DeclareFigure(Keys& keys, ObjectSpec& object);

}  // namespace rasterd
