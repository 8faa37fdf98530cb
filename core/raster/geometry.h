#pragma once
#include <functional>
#include <span>

#include "core/base/buffer.h"
#include "core/raster/bins.h"
#include "core/raster/draw_list.h"
#include "core/raster/viewport.h"

namespace rasterd {

struct GeometryOptions {
  // The tiles will be drawn at the pixel centres too, so a triangle that covers only one is kept.
  bool pixel_centres = false;
  // Dropped triangles that lie in the image go into List::kDropped. The stats stay the same.
  bool keep_dropped = false;
  // Hidden primitives stay in the bins however many there are, for outputs that count them.
  bool keep_hidden = false;
  // Pairs of a large triangle and a tile: how many are allowed, and how many of them may take 16
  // bytes each before the rest share an entry for each row of tiles.
  int64_t most_entries = int64_t{1} << 28;
  int64_t most_tile_by_tile = int64_t{1} << 21;
  // Sees every transformed vertex once, in any order and on any thread.
  std::function<void(std::span<const ScreenVertex>)> on_vertices;
};

// The front half of the pipeline: transform, clip, cull and bin. Keeps its memory between frames.
class Geometry {
 public:
  // The bins are valid until the next call.
  const Bins& Run(const DrawList& list, const Viewport& viewport, const GeometryOptions& options);

 private:
  Buffer<ScreenVertex> vertices_;  // of one batch
  Bins bins_;
};

}  // namespace rasterd
