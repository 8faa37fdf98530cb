#include <atomic>

#include "core/inspect/pictures/painting.h"
#include "core/inspect/stages/stages.h"
#include "core/raster/tile_pixels.h"

namespace rasterd {
namespace {

void Record(std::span<const ScreenVertex> vertices, Frame& frame) {
  Image<uint32_t>& counts = frame.vertices;
  const Box pixels = {0, 0, counts.width - 1, counts.height - 1};
  for (const ScreenVertex& vertex : vertices) {
    const int x = vertex.X() >> kSubpixelBits;
    const int y = vertex.y >> kSubpixelBits;
    if (vertex.Has(ScreenVertex::kNeedsClip) || !pixels.Contains(x, y)) continue;
    std::atomic_ref(counts.At(x, y)).fetch_add(1, std::memory_order_relaxed);
  }
}

Box Around(const Image<uint32_t>& image, int x, int y, int reach) {
  return Box{x - reach, y - reach, x + reach, y + reach}.Within(
      {0, 0, image.width - 1, image.height - 1});
}

// Whether no other pixel near this one has a count.
bool IsAlone(const Image<uint32_t>& counts, int x, int y) {
  const Box near = Around(counts, x, y, 6);
  for (int row = near.top; row <= near.bottom; ++row) {
    for (int column = near.left; column <= near.right; ++column) {
      if (counts.At(column, row) != 0 && (column != x || row != y)) return false;
    }
  }
  return true;
}

}  // namespace

Pass VerticesPass() {
  return {.stage = "geometry",
          .reads = StageReads(),
          .writes = {Channel::kVertices},
          .on_vertices = Record};
}

Picture PaintVertices(const Frame& frame) {
  const Image<uint32_t>& counts = frame.vertices;
  const uint32_t most = Largest(counts);
  const auto dot = [&](uint32_t count) { return RampOfCount(count, most, 0.62F); };
  Picture picture{MapPixels(counts, [&](uint32_t count) { return count ? dot(count) : kClear; }),
                  WithCommas(Sum(counts)) + " land in the image"};
  picture.is_dots = true;
  picture.keys = {{dot(1), "one in the pixel"}};
  if (most > 1) picture.keys.push_back({dot(most), WithCommas(most)});
  // A lone pixel is hard to see, so it gets a larger dot.
  for (int y = 0; y < frame.height; ++y) {
    ThrowIfStopped();
    for (int x = 0; x < frame.width; ++x) {
      if (counts.At(x, y) == 0 || !IsAlone(counts, x, y)) continue;
      FillBox(Around(counts, x, y, 1), dot(counts.At(x, y)), picture.image);
    }
  }
  return picture;
}

}  // namespace rasterd
