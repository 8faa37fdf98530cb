#pragma once
#include "core/math/bounds.h"
#include "core/scene/scene.h"

namespace rasterd {

// Whether an opaque backdrop of the scene stands between the eye and all of `subject`.
bool BackdropHides(const Scene& scene, const Bounds& subject, Vec3 eye);

}  // namespace rasterd
