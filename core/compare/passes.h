#pragma once
#include "core/compare/options.h"
#include "core/frame/pass.h"

// The comparison with a driver, which the options must have. The scene must have no blended
// surface, line or point.
namespace rasterd {

// Writes Channel::kGpu, and has the shader redraw the colour if it is our side's rasterizer. Both
// images are as the tiles leave them, with the background still to come.
Pass DriverPass(const GpuOptions& options);

// Writes Channel::kDiff from the two finished images, and adds DiffCounts to the frame's findings.
Pass DiffPass();

}  // namespace rasterd
