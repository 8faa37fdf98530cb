#pragma once
#include <optional>

#include "core/base/error.h"
#include "core/image/image.h"
#include "proto/scene_spec.h"

namespace rasterd {

// The warning, with what to change, if the lighting that `spec` chose leaves almost all that is
// drawn in `color` black. `color` may be empty.
std::optional<Warning> DarknessWarning(const SceneSpec& spec, const Scene& scene,
                                       const Image<Rgba8>& color);

}  // namespace rasterd
