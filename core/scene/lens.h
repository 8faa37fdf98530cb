#pragma once
#include <cmath>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/math/bounds.h"
#include "core/scene/view.h"

// A lens bends the picture of a pinhole camera. Places in that picture are in its pixels, from its
// top left corner, and go on past its edges.
namespace rasterd {

// What the centre of one of the bent picture's pixels shows.
struct PinholePoint {
  [[nodiscard]] bool Exists() const { return !std::isnan(place.x); }

  Vec3 place;  // NaN beyond the lens's reach; z is 0
  // How far a step of one pixel across or down from there goes in the bent picture.
  Vec3 across, down;
};

// OpenCV's radial and tangential model. It reaches as far from its axis as it keeps spreading
// points outwards, and at most 85 degrees.
struct Lens {
  // `k` is the camera matrix. Of `given`, only the first eight count.
  Lens(std::vector<double> given, const Mat4& k, int picture_width, int picture_height);

  // Fills `points` for the pixels (x, y), (x + step_x, y + step_y) and so on. Each is bent to
  // within a thousandth of a pixel of its centre.
  void Trace(int x, int y, int step_x, int step_y, std::span<PinholePoint> points) const;

  // Moves places to where the bent picture shows them. Those beyond its reach go to its rim.
  void BendPlaces(std::span<Vec3> places) const;

  // Holds all that the picture shows, with a pixel to spare.
  [[nodiscard]] Bounds Footprint() const;

  bool operator==(const Lens&) const = default;

  std::vector<double> coefficients;  // k1, k2, p1, p2, k3, k4, k5, k6, as many as the scene gave
  Mat4 intrinsics;
  int width, height;
  double reach;  // the tangent of the widest angle from the axis
};

// Null if all the coefficients are zero. Throws if the lens leaves most of the picture empty.
std::shared_ptr<const Lens> MakeLens(std::span<const double> coefficients, const Mat4& intrinsics,
                                     int width, int height);

// For what works only on the rasterizer's own pixels.
Error NotThroughLens(std::string_view what, const std::string& pointer = "");

// A grid of pixels over a part of the pinhole's picture.
struct PinholeGrid {
  // With `margin` of its own pixels around the area.
  static PinholeGrid Over(const Bounds& area, double scale, int margin);
  // No finer than the pinhole's pixels, and with at most about twice as many as the picture has.
  static PinholeGrid Overview(const Bounds& area, const View& view);

  // The view that draws it, which has no lens.
  [[nodiscard]] View ViewFrom(const View& view) const;

  float left, top;
  float scale;  // its pixels along one of the pinhole's
  int width, height;
};

// A view without a lens that holds all that this one shows.
View EnclosingPinhole(const View& view);

}  // namespace rasterd
