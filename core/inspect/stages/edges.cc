#include "core/inspect/stages/edges.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/image/map_pixels.h"
#include "core/inspect/stages/outline_bits.h"
#include "core/inspect/stages/stages.h"
#include "core/raster/stop_points.h"

namespace rasterd {
namespace {

Box Grown(const Box& box, int pixels) {
  return {box.left - pixels, box.top - pixels, box.right + pixels, box.bottom + pixels};
}

// A line strays from its triangle, and so may enter a tile in which the triangle is not binned.
// Hence each tile marks a margin too, and all marks store the same value.
class TileMarker {
 public:
  TileMarker(const Tile& tile, Image<uint8_t>& marks)
      : reach(Grown(tile.pixels, 2).Within(tile.viewport->Pixels())),
        first_(marks.pixels.data()),
        width_(marks.width) {}

  void Mark(int x, int y) const {
    std::atomic_ref(first_[y * width_ + x]).store(1, std::memory_order_relaxed);
  }

  const Box reach;

 private:
  uint8_t* first_;
  size_t width_;
};

// Edges that meet in a crease can be farther than every pixel around them, and pass by this.
bool IsSeenAround(const Frame& frame, uint32_t id, const Box& around) {
  for (int y = around.top; y <= around.bottom; ++y) {
    const uint32_t* row = frame.triangle_id.Row(y);
    if (std::find(row + around.left, row + around.right + 1, id) <= row + around.right) return true;
  }
  return false;
}

// The edges of slivers, which may cover no pixel's centre, pass by this. A line is up to a pixel
// from its edge, so the surface's slope is allowed for: the gentler one of each axis, because the
// steeper may be a step to another surface.
bool PassesDepthTest(const Image<float>& zbuffer, const Line::Pixel& pixel, const Box& around) {
  const float stored = zbuffer.At(pixel.x, pixel.y);
  const auto step = [&](int x, int y) { return std::abs(zbuffer.At(x, y) - stored); };
  const float slope = std::min(step(around.left, pixel.y), step(around.right, pixel.y)) +
                      std::min(step(pixel.x, around.top), step(pixel.x, around.bottom));
  constexpr float kRounding = 0x1p-20F;
  return pixel.depth <= stored + slope + std::abs(stored) * kRounding;
}

// Light only where all around is dark, since an outline wanders on and off its surface.
Rgba8 InkFor(const Image<Rgba8>& color, const Box& around) {
  constexpr Rgba8 kDark = {16, 18, 28, 255};
  constexpr Rgba8 kLight = {200, 204, 212, 255};
  bool any_seen = false;
  for (int y = around.top; y <= around.bottom; ++y) {
    for (int x = around.left; x <= around.right; ++x) {
      const Rgba8 pixel = color.At(x, y);
      if (std::max({pixel.r, pixel.g, pixel.b}) >= 48) return kDark;
      any_seen |= pixel.a != 0;
    }
  }
  return any_seen ? kLight : kDark;
}

void DrawVisibleEdges(Drawing& drawing, Image<Rgba8>& colors) {
  const Viewport& viewport = drawing.viewport;
  const Frame& frame = drawing.frame;
  const auto around_pixel = [&](int x, int y) {
    return Grown({x, y, x, y}, 1).Within(viewport.Pixels());
  };
  const auto is_visible = [&](const Primitive& primitive, const Line::Pixel& pixel) {
    if (pixel.depth >= kFarDepth) return false;
    const Box around = around_pixel(pixel.x, pixel.y);
    return (viewport.pipeline.depth_test && PassesDepthTest(frame.zbuffer, pixel, around)) ||
           IsSeenAround(frame, primitive.id, around);
  };
  Image<uint8_t> marks(frame.width, frame.height);
  ParallelFor(marks.height,
              [&](size_t y) { std::fill_n(marks.Row(static_cast<int>(y)), marks.width, 0); });
  const auto mark_tile = [&](TileWorker& worker) {
    const TileMarker marker(worker.tile, marks);
    for (size_t slot = 1; slot < worker.tile.primitives.size(); ++slot) {
      ThrowIfStoppedAt(slot);
      const Primitive* primitive = worker.tile.primitives[slot];
      if (primitive->Shape() != Topology::kTriangles) continue;
      ForEachEdgePixel(*primitive, marker.reach, [&](const Line::Pixel& pixel) {
        if (is_visible(*primitive, pixel)) marker.Mark(pixel.x, pixel.y);
      });
    }
  };
  drawing.tiles.Run(viewport, drawing.values.Get<Bins>(), mark_tile, [](const Box& /*pixels*/) {});
  colors = MakeImage(frame.width, frame.height, [&](int x, int y) {
    return marks.At(x, y) != 0 ? InkFor(colors, around_pixel(x, y)) : colors.At(x, y);
  });
}

}  // namespace

bool IsAlongMeshEdge(const Primitive& piece, int from, int to) {
  const CornerWeights weights = WeightRecord::After(piece).weights;
  const Vec4f a = weights[from];
  const Vec4f b = weights[to];
  return (a.x == 0 && b.x == 0) || (a.y == 0 && b.y == 0) || (a.z == 0 && b.z == 0);
}

void MarkEdges(const Tile& tile, Image<uint8_t>& marks) {
  const TileMarker marker(tile, marks);
  OutlineBits outlines(tile.pixels);
  const auto primitives = std::span(tile.primitives).subspan(1);
  for (size_t i = 0; i < primitives.size(); ++i) {
    ThrowIfStoppedAt(i);
    __builtin_prefetch(primitives[std::min(i + 16, primitives.size() - 1)]);
    if (outlines.TryToDraw(*primitives[i])) continue;
    ForEachEdgePixel(*primitives[i], marker.reach,
                     [marker](const Line::Pixel& pixel) { marker.Mark(pixel.x, pixel.y); });
  }
  outlines.ForEachPixel([marker](int x, int y) {
    if (marker.reach.Contains(x, y)) marker.Mark(x, y);
  });
}

std::optional<Pass> VisibleEdgesPass(const Subject& subject, Channel image) {
  if (!subject.pipeline.wireframe) return std::nullopt;
  return Pass{.reads = {image, ResourceOf<Bins>(), Channel::kTriangleId, Channel::kZbuffer},
              .writes = {image},
              .run = [image](Drawing& drawing) {
                DrawVisibleEdges(drawing, ColorsOf(image, drawing.frame));
              }};
}

}  // namespace rasterd
