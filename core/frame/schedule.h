#pragma once
#include <set>
#include <span>

#include "core/frame/pass.h"

namespace rasterd {

Channels ImagesIn(const std::vector<Resource>& resources);

// Chooses the passes that lead to `wanted`. A pass must be listed after those whose work it reads,
// and the list must outlive the plan.
Plan PlanPasses(std::span<const Pass> passes, std::set<Resource> wanted);

// Draws a view into the workspace's frame, and times its stages.
void RunPasses(const Plan& plan, const Subject& subject, const View& view, Workspace& workspace);
// The same into any frame. The passes find the values that the drawing already has.
void RunPasses(Drawing& drawing);

}  // namespace rasterd
