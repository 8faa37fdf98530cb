#pragma once
#include "core/compare/options.h"
#include "core/frame/frame.h"
#include "core/raster/bins.h"
#include "core/scene/view.h"
#include "core/shade/shade_frame.h"

namespace rasterd {

// Our side of a view, whose tiles have been resolved over `background`.
struct DrawnView {
  const View& view;
  const ShadeFrame& pass;
  const Bins& bins;
  Color background;
};

// Has the shader redraw frame.color, if it is our side's rasterizer. With `compares`, also sets
// frame.gpu and frame.diff_counts' renderer, and returns the cause of each pixel that differs.
// The scene must have no blended surface, line or point.
Image<Cause> DrawOnGpu(const GpuOptions& options, const DrawnView& ours, bool compares,
                       Frame& frame);

}  // namespace rasterd
