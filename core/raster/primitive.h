#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <iterator>

#include "core/math/vector.h"
#include "core/mesh/mesh.h"
#include "core/raster/box.h"
#include "core/raster/fixed_point.h"

namespace rasterd {

// The depth buffer holds OpenGL's window depth minus one: -1 at the near plane and 0 at the far
// one. Nearer is still less, and floats are densest where perspective needs them.
inline constexpr float kFarDepth = 0;

// A transformed vertex. Its position means nothing if it has kNeedsClip.
struct ScreenVertex {
  // Flags. The first six say which planes of the view the vertex is outside.
  static constexpr int32_t kLeft = 1;
  static constexpr int32_t kRight = 2;
  static constexpr int32_t kAbove = 4;
  static constexpr int32_t kBelow = 8;
  static constexpr int32_t kNear = 16;
  static constexpr int32_t kFar = 32;
  static constexpr int32_t kNeedsClip = 64;
  static constexpr int32_t kNonFinite = 128;
  static constexpr int32_t kSides = kLeft | kRight | kAbove | kBelow;
  static constexpr int32_t kOutside = kSides | kNear | kFar;
  static constexpr int kFlagBits = 8;

  int32_t x_and_flags;
  int32_t y;  // in subpixels from the image's top, as X() is from its left
  float depth;
  float inverse_w;

  [[nodiscard]] int32_t X() const { return x_and_flags >> kFlagBits; }
  [[nodiscard]] bool Has(int32_t flags) const { return (x_and_flags & flags) != 0; }
  [[nodiscard]] ScreenVertex MovedTo(int32_t new_x, int32_t new_y) const {
    return {new_x * (1 << kFlagBits), new_y, depth, inverse_w};
  }
};

// The stage that ended a primitive, or kKept if it reached the tiles.
enum class Fate : uint8_t { kKept, kClipped, kCulled, kNoSample, kNonFinite };

// For each corner of a piece of a cut primitive, the weights of the whole one's vertices.
using CornerWeights = std::array<Vec4f, 3>;

// What the bins point at: a triangle, a piece of a cut one, a line or a point, in one cache line.
// So that all are interpolated alike, lines and points have three corners too, at pixel centres.
// A line runs from corner 0 to corner 1, and corner 2 is corner 0 moved across it. A point is the
// square of pixels from corner 0 up to, but not including, the other two. Strokes differ: stroke.h.
struct alignas(64) Primitive {
  std::array<ScreenVertex, 3> corners;
  uint32_t id;    // position in drawing order, from 1; pieces share it
  uint32_t item;  // in Scene::items
  float area;     // twice the signed area in subpixels; negative if counter-clockwise in the image
  struct Tags {
    uint8_t vertex_count;  // as Topology
    bool cut;              // a WeightRecord follows it
    Fate fate;
    mutable bool seen;  // only while hidden primitives are being dropped
  } tags;

  [[nodiscard]] Topology Shape() const { return static_cast<Topology>(tags.vertex_count); }
};
static_assert(sizeof(Primitive) == 64);

// Few primitives are cut, so a piece keeps its weights in the next place of its array, which no bin
// lists. If triangle 8 is cut into two pieces, the array holds:
//
//   triangle 7 | piece of 8 | its WeightRecord | piece of 8 | its WeightRecord | triangle 9
struct alignas(Primitive) WeightRecord {
  // The piece must be cut, and in its array.
  static WeightRecord After(const Primitive& piece) {
    return std::bit_cast<WeightRecord>(*std::next(&piece));
  }
  [[nodiscard]] Primitive AsPlaceholder() const { return std::bit_cast<Primitive>(*this); }

  CornerWeights weights;
  std::array<uint32_t, 4> padding{};
};
static_assert(sizeof(WeightRecord) == sizeof(Primitive));

// In subpixels.
inline Box BoxOf(const std::array<ScreenVertex, 3>& corners) {
  const auto& [a, b, c] = corners;
  return {std::min({a.X(), b.X(), c.X()}), std::min({a.y, b.y, c.y}),
          std::max({a.X(), b.X(), c.X()}), std::max({a.y, b.y, c.y})};
}

inline bool IsSmall(const Box& box) {
  return box.right - box.left < kSmallExtent && box.bottom - box.top < kSmallExtent;
}

inline int64_t TwiceArea(const ScreenVertex& a, const ScreenVertex& b, const ScreenVertex& c) {
  return int64_t{b.X() - a.X()} * (c.y - a.y) - int64_t{c.X() - a.X()} * (b.y - a.y);
}

// The pixels of a point.
inline Box PixelsOfPoint(const Primitive& point) {
  const Box box = BoxOf(point.corners).Shifted(kSubpixelBits);
  return {box.left, box.top, box.right - 1, box.bottom - 1};
}

}  // namespace rasterd
