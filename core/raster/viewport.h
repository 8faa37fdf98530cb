#pragma once
#include <cstdint>

#include "core/math/matrix.h"
#include "core/raster/pipeline.h"
#include "core/raster/primitive.h"
#include "core/raster/samples.h"
#include "core/scene/view.h"

namespace rasterd {

// What the stages need to know about one frame: its clip space, its pixels and its tiles.
struct Viewport {
  Viewport(const View& view, const Pipeline& frame_pipeline);

  Pipeline pipeline;
  int width, height;
  double pixel_scale;  // as View's
  int whole_side;      // the shorter one of the finished picture, in these pixels
  // The rasterizer's clip space has y down, and z from -w at the near plane to 0 at the far one.
  Mat4 world_to_camera, camera_to_clip;
  // Vertices are clipped to |x| <= guard * w, the same for y, and -near_guard * w <= z <= w. Both
  // are powers of two, so that floats and doubles agree on which side a vertex is.
  float guard, near_guard;

  const SampleLayout* layout;  // of the colour image
  int tile_bits;               // a tile is 1 << tile_bits pixels wide
  int tile_columns, tile_rows;

  [[nodiscard]] Mat4 ToClip(const Mat4& to_world) const {
    return camera_to_clip * (world_to_camera * to_world);
  }
  [[nodiscard]] Box Pixels() const { return {0, 0, width - 1, height - 1}; }
  [[nodiscard]] int TileCount() const { return tile_columns * tile_rows; }
  [[nodiscard]] int TileAt(int x, int y) const {
    return (y >> tile_bits) * tile_columns + (x >> tile_bits);
  }
  [[nodiscard]] Box PixelsOfTile(int tile) const {
    const int left = tile % tile_columns << tile_bits;
    const int top = tile / tile_columns << tile_bits;
    const int last = (1 << tile_bits) - 1;
    return Box{left, top, left + last, top + last}.Within(Pixels());
  }
};

}  // namespace rasterd
