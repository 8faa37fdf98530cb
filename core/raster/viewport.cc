#include "core/raster/viewport.h"

#include <algorithm>
#include <bit>

namespace rasterd {
namespace {

Mat4 FromOpenGlClipSpace() {
  Mat4 m;
  m[1][1] = -1;
  m[2] = {0, 0, 0.5, -0.5};
  return m;
}

}  // namespace

Viewport::Viewport(const View& view, const Pipeline& frame_pipeline)
    : pipeline(frame_pipeline),
      width(view.width),
      height(view.height),
      pixel_scale(view.pixel_scale),
      whole_side(view.whole_side > 0 ? view.whole_side : std::min(width, height)),
      world_to_camera(view.view),
      camera_to_clip(FromOpenGlClipSpace() * view.projection),
      guard(static_cast<float>(std::bit_floor<uint64_t>(2 * kGuardBand / std::max(width, height)))),
      // With no near plane, depths still have to stay finite.
      near_guard(pipeline.near_clip ? 1 : 0x1p20F),
      layout(&LayoutOf(pipeline.antialias)),
      tile_bits(layout->block_bits + std::countr_zero<unsigned>(kTileBlockSide)),
      tile_columns(((width - 1) >> tile_bits) + 1),
      tile_rows(((height - 1) >> tile_bits) + 1) {}

}  // namespace rasterd
