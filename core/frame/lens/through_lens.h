#pragma once
#include <functional>

#include "core/frame/pass.h"

namespace rasterd {

// A finding of a frame that shows nothing, although its wider pinhole views do.
struct MissedByLens {};

// These show the rasterizer's own pixels, tiles or samples, which no lens can bend.
Channels UnbendableChannels();

// Draws a view that has a lens into the workspace's frame, from finer views without one. The
// unbendable images stay empty. `plan_for` gives the plan of a frame without a lens.
void DrawThroughLens(const Subject& subject, const std::function<Plan(Channels)>& plan_for,
                     const View& view, Channels channels, Workspace& workspace);

}  // namespace rasterd
