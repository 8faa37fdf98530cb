#pragma once
#include "core/compare/diff.h"
#include "core/compare/sample_image.h"
#include "core/raster/draw_list.h"
#include "core/raster/viewport.h"

namespace rasterd {

// What one side of a comparison made of a window.
struct DrawnSide {
  const Viewport& viewport;
  const SampleImage<uint32_t>& ids;
  const Image<Rgba8>& colors;
};

// Sets the cause of each of the window's pixels that differs. `refiltered` is the driver's picture
// with our texture filter in place of its own.
void FindCauses(const DrawList& list, const DrawnSide& ours, const DrawnSide& theirs,
                const Image<Rgba8>& refiltered, Image<Cause>& causes);

}  // namespace rasterd
