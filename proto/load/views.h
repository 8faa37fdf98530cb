#pragma once
#include <vector>

#include "core/base/error.h"
#include "core/scene/camera.h"
#include "core/scene/left_out.h"
#include "proto/load/posed_scene.h"
#include "proto/scene_spec.h"

namespace rasterd {

// Where a posed scene is seen from. A render's third step draws a frame of each.
struct Views {
  std::vector<View> list;         // in the order of SceneSpec::ViewNames
  std::vector<Camera> cameras;    // the same, with nothing left to fit
  double farthest = 0;            // of the geometry from any of them, in view or not
  Warnings warnings;              // the posed scene's too
  std::vector<LeftOut> left_out;  // of what the orbits among them frame
};

// Under `strict`, throws the first warning.
Views ResolveViews(const SceneSpec& spec, const PosedScene& posed);

// No depth in any view is greater. It reads all the geometry, once for each view.
double FarthestDepth(const SceneSpec& spec, const PosedScene& posed, const Views& views);

// What `strict` does: throws the first warning, if there is one, as an Error.
void RefuseWarnings(const Warnings& warnings);

}  // namespace rasterd
