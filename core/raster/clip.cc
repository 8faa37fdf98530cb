#include "core/raster/clip.h"

#include <algorithm>
#include <cmath>

#include "core/raster/transform.h"

namespace rasterd {
namespace {

constexpr int kW = 3;
constexpr double kNearestToEye = 0x1p20;

struct Corner {
  std::array<double, 4> clip;
  Vec3 weights;
};

// The inside is where sign * (clip[axis] - limit * w) is not negative.
struct Plane {
  int axis;
  double limit;
  double sign;

  [[nodiscard]] double Distance(const Corner& corner) const {
    return sign * (corner.clip[axis] - limit * corner.clip[kW]);
  }
};

struct Outline {
  int size = 0;
  std::array<Corner, Polygon::kMostCorners> corners;

  // Only rounding could add more than one corner for each plane.
  void Add(const Corner& corner) {
    if (size < Polygon::kMostCorners) corners[size++] = corner;
  }
};

// A vertex that needs no clipping keeps the floats that its other triangles use. The rest get
// doubles, so that a plane a billion units wide is still in the right place near the camera.
Corner CornerOf(const Viewport& viewport, const Mat4& to_clip, const SourceVertex& vertex) {
  const Vec3f p = vertex.position;
  if (!vertex.screen.Has(ScreenVertex::kNeedsClip)) {
    const Vec4f clip = ToClipSpace(to_clip, p);
    return {{clip.x, clip.y, clip.z, clip.w}, {}};
  }
  const Vec4 clip = to_clip * Vec4{p.x, p.y, p.z, 1};
  // With no near clip, a vertex behind the eye lands where the bare division puts it.
  const double sign = !viewport.pipeline.near_clip && clip.w < 0 ? -1 : 1;
  return {{sign * clip.x, sign * clip.y, sign * clip.z, sign * clip.w}, {}};
}

// Always from the inside out, so that it does not depend on the edge's direction.
Corner Crossing(const Plane& plane, const Corner& inside, const Corner& outside) {
  const double t = plane.Distance(inside) / (plane.Distance(inside) - plane.Distance(outside));
  Corner crossing{{}, inside.weights + (outside.weights - inside.weights) * t};
  for (int i = 0; i < 4; ++i) {
    crossing.clip[i] = inside.clip[i] + (outside.clip[i] - inside.clip[i]) * t;
  }
  // Between far corners, the sum above may have cancelled to nothing like it.
  crossing.clip[plane.axis] = plane.limit * crossing.clip[kW];
  return crossing;
}

// The step of Sutherland and Hodgman, "Reentrant polygon clipping". A line has one edge, where a
// polygon closes.
void Cut(const Plane& plane, bool closed, Outline& outline) {
  const auto is_inside = [&](const Corner& corner) { return plane.Distance(corner) >= 0; };
  const std::span corners(outline.corners.data(), outline.size);
  if (std::all_of(corners.begin(), corners.end(), is_inside)) return;
  Outline kept;
  for (size_t i = 0; i < corners.size(); ++i) {
    const Corner& from = corners[i];
    const Corner& to = corners[(i + 1) % corners.size()];
    if (is_inside(from)) kept.Add(from);
    if (is_inside(from) != is_inside(to) && (closed || i == 0)) {
      kept.Add(is_inside(from) ? Crossing(plane, from, to) : Crossing(plane, to, from));
    }
  }
  outline = kept;
}

}  // namespace

Polygon Clip(const Viewport& viewport, const Mat4& to_clip, std::span<const SourceVertex> vertices,
             NearSide side) {
  Outline outline;
  for (const SourceVertex& vertex : vertices) {
    Corner corner = CornerOf(viewport, to_clip, vertex);
    corner.weights[outline.size] = 1;
    outline.Add(corner);
  }

  // Cut by the two depths, and then by the four sides of the guard band.
  const double guard = viewport.guard;
  const double nearest = side == NearSide::kBeyond ? -viewport.near_guard : -kNearestToEye;
  const double farthest = side == NearSide::kBeyond ? 1 : -viewport.near_guard;
  for (const Plane& plane : {Plane{2, nearest, 1}, Plane{2, farthest, -1}, Plane{0, -guard, 1},
                             Plane{0, guard, -1}, Plane{1, -guard, 1}, Plane{1, guard, -1}}) {
    Cut(plane, vertices.size() == 3, outline);
  }

  // Project what is left, in floats like any other vertex.
  Polygon polygon;
  for (int i = 0; i < outline.size; ++i) {
    const auto& clip = outline.corners[i].clip;
    const auto w = static_cast<float>(clip[kW]);
    if (!std::isnormal(w) || w < 0 || !std::isfinite(clip[0] + clip[1] + clip[2])) return {};
    // The guard band of a huge w lies past the largest float. A power of two changes no ratio.
    const float scale = w > 0x1p100F ? 0x1p-32F : 1;
    // Rounding may have left a crossing just outside.
    const auto within = [&](int axis, double low, double high) {
      return static_cast<float>(std::clamp(clip[axis], low * w, high * w) * scale);
    };
    polygon.corners[i] = Project(viewport, {within(0, -guard, guard), within(1, -guard, guard),
                                            within(2, nearest, farthest), w * scale});
    polygon.corners[i].inverse_w *= scale;
    const Vec3f narrow = Narrow(outline.corners[i].weights);
    polygon.weights[i] = {narrow.x, narrow.y, narrow.z, 0};
  }
  polygon.size = outline.size;
  return polygon;
}

}  // namespace rasterd
