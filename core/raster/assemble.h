#pragma once
#include <cstddef>

#include "core/raster/bins.h"
#include "core/raster/draw_list.h"
#include "core/raster/geometry.h"
#include "core/raster/viewport.h"

namespace rasterd {

// One item's transformed vertices, and the range of its primitives to assemble.
struct ItemRange {
  size_t item;
  const ScreenVertex* vertices;
  size_t begin, end;
};

// Takes primitives through clipping and culling, and adds those that remain to `chunk`.
void Assemble(const DrawList& list, const Viewport& viewport, const GeometryOptions& options,
              const ItemRange& range, Chunk& chunk);

}  // namespace rasterd
