#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/math/color.h"
#include "core/math/vector.h"
#include "core/mesh/mesh.h"
#include "core/raster/samples.h"
#include "core/scene/view.h"

namespace rasterd {

class Geometry;
struct Subject;

// How far a primitive came. A later one is nearer to being seen.
enum class Outcome {
  kCoverage,       // the point is outside it
  kFillRule,       // the point is exactly on an edge that it does not own
  kClip,           // before the near plane or past the far one
  kCull,           // faced away
  kNoSample,       // dropped at set-up, for holding no sample
  kOverwritten,    // by a later primitive, with the depth test off
  kDepthTest,      // something is nearer
  kAlphaTest,      // in front, but too transparent to count
  kBlended,        // mixed into the colour
  kPartlyVisible,  // holds a sample of the colour, but not the pixel's centre
  kVisible,
};

// One primitive at one point of the pixel.
struct PointTest {
  Outcome outcome = Outcome::kCoverage;
  // Of a triangle: edge k faces corner k, and is positive inside. In 1/256 pixel, squared.
  std::array<int64_t, 3> edges{};
  std::optional<double> z;  // if it covers the point: 0 at the near plane and 1 at the far one
};

struct TracedPrimitive {
  uint32_t id = 0;
  uint32_t object_id = 0;
  Topology shape = Topology::kTriangles;
  bool cut = false;  // then `corners` and `edges` are those of a piece
  Outcome outcome = Outcome::kCoverage;
  std::array<std::array<double, 2>, 3> corners{};  // as snapped, in pixels
  std::optional<float> depth;                      // if it covers the centre, as Frame::depth
  PointTest centre;
  std::vector<PointTest> samples;

  // Three of a triangle, two of a line, and one of a point: its centre or its top left pixel.
  [[nodiscard]] auto Corners() const {
    return std::span(corners).first(static_cast<size_t>(shape));
  }
};

// What the buffers hold at the pixel.
struct VisibleSurface {
  Vec3f barycentric;
  Vec2f uv;
  std::optional<float> mip;
  Vec3f albedo;
  Vec3f normal;
};

struct TracedSample {
  SamplePoint place;
  uint32_t id;  // of the opaque or masked primitive that holds it, or 0
};

// The story of one pixel.
struct Explanation {
  Rgba8 color{};
  std::vector<TracedSample> samples;        // of the colour
  std::vector<TracedPrimitive> primitives;  // that touch the pixel, in drawing order
  std::optional<VisibleSurface> visible;    // of the one whose outcome is kVisible
};

// Throws an Error that names the allowed range, unless the pixel is in the view's image.
void CheckPixel(const View& view, int x, int y);

// Runs the geometry and draws the pixel's tile again, and reports all but its colour.
Explanation ExplainPixel(const Subject& subject, const View& view, int x, int y,
                         Geometry& geometry);

}  // namespace rasterd
