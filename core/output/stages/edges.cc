#include "core/output/stages/edges.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/base/parallel.h"

namespace rasterd {
namespace {

Box Grown(const Box& box, int pixels) {
  return {box.left - pixels, box.top - pixels, box.right + pixels, box.bottom + pixels};
}

// A line strays from its triangle, and so may enter a tile in which the triangle is not binned.
// Hence each tile marks a margin too, and all marks store the same value.
template <class IsWanted>
void MarkEdgesWhere(const Tile& tile, const IsWanted& is_wanted, Image<uint8_t>& marks) {
  constexpr int kMargin = 2;
  const Box reach = Grown(tile.pixels, kMargin).Within(tile.viewport->Pixels());
  uint8_t* const first = marks.pixels.data();
  const size_t width = marks.width;
  for (const Primitive* primitive : std::span(tile.primitives).subspan(1)) {
    ForEachEdgePixel(*primitive, reach, [=](const Line::Pixel& pixel) {
      if (!is_wanted(*primitive, pixel)) return;
      std::atomic_ref(first[pixel.y * width + pixel.x]).store(1, std::memory_order_relaxed);
    });
  }
}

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
bool PassesDepthTest(const Frame& frame, const Line::Pixel& pixel, const Box& around) {
  const float stored = frame.zbuffer.At(pixel.x, pixel.y);
  const auto step = [&](int x, int y) { return std::abs(frame.zbuffer.At(x, y) - stored); };
  const float slope = std::min(step(around.left, pixel.y), step(around.right, pixel.y)) +
                      std::min(step(pixel.x, around.top), step(pixel.x, around.bottom));
  constexpr float kRounding = 0x1p-20F;
  return pixel.depth <= stored + slope + std::abs(stored) * kRounding;
}

Rgba8 InkOver(Rgba8 under) {
  constexpr Rgba8 kDark = {16, 18, 28, 255};
  constexpr Rgba8 kLight = {200, 204, 212, 255};
  return under.a == 255 && std::max({under.r, under.g, under.b}) < 48 ? kLight : kDark;
}

}  // namespace

bool IsAlongMeshEdge(const Primitive& piece, int from, int to) {
  const CornerWeights weights = piece.Weights();
  const Vec4f a = weights[from];
  const Vec4f b = weights[to];
  return (a.x == 0 && b.x == 0) || (a.y == 0 && b.y == 0) || (a.z == 0 && b.z == 0);
}

void MarkEdges(const Tile& tile, Image<uint8_t>& marks) {
  MarkEdgesWhere(
      tile, [](const Primitive& /*primitive*/, const Line::Pixel& /*pixel*/) { return true; },
      marks);
}

Channels VisibleEdgeChannels() { return Only(Channel::kTriangleId) | Only(Channel::kZbuffer); }

void DrawVisibleEdges(const ShadeFrame& pass, const Bins& bins, TilePass& tiles, Frame& frame) {
  const Viewport& viewport = pass.viewport;
  const auto is_visible = [&](const Primitive& primitive, const Line::Pixel& pixel) {
    if (primitive.Shape() != Topology::kTriangles || pixel.depth >= kFarDepth) return false;
    const Box around = Grown({pixel.x, pixel.y, pixel.x, pixel.y}, 1).Within(viewport.Pixels());
    return (viewport.pipeline.depth_test && PassesDepthTest(frame, pixel, around)) ||
           IsSeenAround(frame, primitive.id, around);
  };
  Image<uint8_t> marks(frame.width, frame.height, 0);
  tiles.Run(
      viewport, bins, pass.stop,
      [&](TileWorker& worker) { MarkEdgesWhere(worker.tile, is_visible, marks); },
      [](const Box& /*pixels*/) {});
  ParallelRanges(marks.pixels.size(), 1 << 16, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      if (marks.pixels[i] != 0) frame.color.pixels[i] = InkOver(frame.color.pixels[i]);
    }
  });
}

}  // namespace rasterd
