#pragma once
#include "core/base/error.h"
#include "core/frame/frame.h"
#include "proto/report/manifest.h"
#include "proto/scene_spec.h"

namespace rasterd {

// Adds the warnings that only a drawn frame can give, and notes in `view` if it shows nothing.
void WarnOfFrame(const SceneSpec& spec, const Scene& scene, const Frame& frame, ViewRecord& view,
                 Warnings& warnings);

}  // namespace rasterd
