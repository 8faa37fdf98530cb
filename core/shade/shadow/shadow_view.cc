#include "core/shade/shadow/shadow_view.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/math/portable.h"
#include "core/scene/extent.h"

namespace rasterd {
namespace {

using Corners = std::array<Vec3, 8>;

constexpr int kBorder = 4;          // texels around the casters, so that the edge is empty
constexpr double kWidestSlope = 2;  // of a perspective view's sides
constexpr double kNearShare = 1e-5;

Mat4 LookAlong(Vec3 forward, Vec3 origin) {
  const Vec3 back = -Normalize(forward);
  const Vec3 right = Normalize(Cross(std::abs(back.y) < 0.9 ? Vec3{0, 1, 0} : Vec3{0, 0, 1}, back));
  return Transpose(FromAxes(right, Cross(back, right), back)) * Translation(-origin);
}

// Of the box around the items whose sides are along the axes of `turn`.
Corners BoxAlong(const Mat4& turn, std::span<const Item> items) {
  std::array<Vec3, 6> directions{};
  for (int axis = 0; axis < 3; ++axis) {
    directions[axis] = {turn[axis][0], turn[axis][1], turn[axis][2]};
    directions[axis + 3] = -directions[axis];
  }
  const std::vector<double> reach = Reach(items, directions);
  const Bounds box = {-Vec3{reach[3], reach[4], reach[5]}, {reach[0], reach[1], reach[2]}};
  Corners corners{};
  for (int i = 0; i < 8; ++i) corners[i] = TransformDirection(Transpose(turn), box.Corner(i));
  return corners;
}

class Fitter {
 public:
  Fitter(const Light& light, std::span<const Item> casters, const ShadowedPicture& picture)
      : light_(light), picture_(picture), is_sun_(light.type == LightType::kDirectional) {
    centre_ = LooseBounds(casters).Centre();
    casters_ = BoxAlong(Facing(centre_), casters);
    // A wide light's shadow is sharp only where things touch.
    const double degrees = is_sun_ ? light.size : 0;
    coarseness_ = std::min(2.5, 1 + degrees / 16);
  }

  std::vector<ShadowView> Fit() {
    if (!IsFinite(casters_[0])) return {};
    double nearest = Bounds::kInfinity;
    for (const Vec3 corner : casters_) nearest = std::min(nearest, DepthOf(corner));
    const double middle = DepthOf(centre_);
    const bool is_evenly_seen = PixelAt(nearest) > 0.3 * PixelAt(middle);
    if (is_evenly_seen) {
      const std::optional<ShadowView> whole = Over(casters_, centre_, PixelAt(middle));
      if (whole && !was_coarsened_) return {*whole};
    }
    return Cascades();
  }

 private:
  [[nodiscard]] double DepthOf(Vec3 point) const {
    return Dot(point - picture_.eye, Widen(picture_.rays.forward));
  }
  [[nodiscard]] double PixelAt(double depth) const {
    return picture_.rays.pixel_width + picture_.rays.pixel_growth * depth;
  }
  [[nodiscard]] Mat4 Facing(Vec3 point) const {
    if (is_sun_) return LookAlong(light_.direction, centre_);
    return LookAlong(point == light_.position ? Vec3{0, 0, -1} : point - light_.position,
                     light_.position);
  }

  // One view for each slice of the camera's: Zhang and others, "Parallel-split shadow maps".
  std::vector<ShadowView> Cascades() {
    constexpr double kRatio = 3;
    constexpr double kMostSlices = 4;
    const auto [nearest, farthest] = picture_.depths();
    if (!(nearest <= farthest)) return {};
    const bool narrows = picture_.rays.pixel_growth > 0;
    const double octaves = narrows ? Log2(farthest / nearest) : 0;
    const double slices = std::clamp(std::ceil(octaves / Log2(kRatio)), 1.0, kMostSlices);
    // Something thin may lie outside the depths that were seen.
    const double spare = (farthest - nearest) / 2 + 8 * PixelAt(farthest);
    double from = narrows ? 0 : nearest - spare;
    std::vector<ShadowView> views;
    for (int slice = 1; slice <= slices; ++slice) {
      const double start = nearest * Exp2(octaves * (slice - 1) / slices);
      const double to = slice < slices ? start * Exp2(octaves / slices) : farthest + spare;
      const Corners corners = SliceOfView(from, to);
      const Vec3 middle = (corners[0] + corners[3] + corners[4] + corners[7]) / 4;
      std::optional<ShadowView> view = Over(corners, middle, PixelAt(start));
      if (!view) {
        AddWideViews(views);
        break;
      }
      view->until = from = to;
      views.push_back(*view);
    }
    return views;
  }

  [[nodiscard]] Corners SliceOfView(double from, double to) const {
    const Bounds box = {{0, 0, from}, {1.0 * picture_.width, 1.0 * picture_.height, to}};
    Corners corners{};
    for (int i = 0; i < 8; ++i) {
      const Vec3 place = box.Corner(i);
      const auto at = [&](const ImageGradient& gradient) {
        return Widen(gradient.at_corner) + Widen(gradient.dx) * place.x +
               Widen(gradient.dy) * place.y;
      };
      corners[i] = picture_.eye + at(picture_.rays.origin) + at(picture_.rays.direction) * place.z;
    }
    return corners;
  }

  // Across the view, with the depth as z. Nothing if they are too wide for one perspective view.
  [[nodiscard]] std::optional<Bounds> Seen(const Mat4& from_world, const Corners& corners) const {
    Bounds seen;
    for (const Vec3 corner : corners) {
      const Vec3 p = TransformPoint(from_world, corner);
      if (!is_sun_ && !(std::max(std::abs(p.x), std::abs(p.y)) < -p.z * kWidestSlope)) return {};
      const double w = is_sun_ ? 1 : -p.z;
      seen.Add(Vec3{p.x / w, p.y / w, -p.z});
    }
    return seen;
  }

  // With the casters' depths, and no window yet.
  [[nodiscard]] ShadowView From(const Mat4& from_world) const {
    Bounds box;
    for (const Vec3 corner : casters_) box.Add(TransformPoint(from_world, corner));
    const double spare = 1e-3 * Diagonal(box);
    ShadowView view = {from_world, !is_sun_};
    view.far = spare - box.low.z;
    view.near = -box.high.z - spare;
    if (!is_sun_) view.near = std::max(view.near, kNearShare * view.far);
    return view;
  }

  // The view of all that shades a region, with texels of about `pixel` at its middle.
  std::optional<ShadowView> Over(const Corners& region, Vec3 middle, double pixel) {
    ShadowView view = From(Facing(middle));
    std::optional<Bounds> window = Seen(view.from_world, region);
    if (!window || window->IsEmpty() || !(view.near < view.far)) return std::nullopt;
    // A wide light reaches the region from beside it too.
    const double way = std::max(0.0, window->high.z - view.near);
    const double blur = is_sun_ ? way * TanDegrees(light_.size / 2) : light_.size / view.near;
    const double wider = std::min(blur, Length(window->Size() * Vec3{1, 1, 0}) / 8);
    const Bounds casters = Seen(view.from_world, casters_).value_or(Bounds{{-3, -3, 0}, {3, 3, 0}});
    for (int axis = 0; axis < 2; ++axis) {
      const auto within = [&](double x) {
        return std::clamp(x, casters.low[axis], casters.high[axis]);
      };
      window->low[axis] = within(window->low[axis] - wider);
      window->high[axis] = within(window->high[axis] + wider);
    }
    const double distance = is_sun_ ? 1 : Length(middle - light_.position);
    SetWindow(*window, pixel * coarseness_ / distance, view);
    if (!(view.texel > 0 && std::isfinite(view.texel))) return std::nullopt;
    return view;
  }

  void SetWindow(const Bounds& window, double texel, ShadowView& view) {
    constexpr int kLeastSide = 64;
    const Vec3 size = window.Size();
    const double longer = std::max(size.x, size.y);
    was_coarsened_ = longer > texel * picture_.most_side;
    view.texel =
        longer > 0 ? std::clamp(texel, longer / picture_.most_side, longer / kLeastSide) : texel;
    view.left = window.low.x - kBorder * view.texel;
    view.top = window.high.y + kBorder * view.texel;
    view.width = static_cast<int>(longer > 0 ? size.x / view.texel : 0) + 1 + 2 * kBorder;
    view.height = static_cast<int>(longer > 0 ? size.y / view.texel : 0) + 1 + 2 * kBorder;
  }

  // For a lamp among what it lights: a spot's cone, or the faces of a cube.
  void AddWideViews(std::vector<ShadowView>& views) {
    constexpr double kOverlap = 1.15;  // so that a soft edge goes on from one face to the next
    const auto add = [&](Vec3 forward, double slope, bool is_of_cube) {
      ShadowView view = From(LookAlong(forward, light_.position));
      if (!(view.near < view.far)) return;
      SetWindow({{-slope, -slope, 0}, {slope, slope, 0}},
                2 * slope / picture_.most_side * (is_of_cube ? 1.5 : 1), view);
      view.is_of_cube = is_of_cube;
      views.push_back(view);
    };
    if (is_sun_) return;
    if (light_.type == LightType::kSpot && light_.outer_cone_degrees <= 60) {
      add(light_.direction, kOverlap * TanDegrees(light_.outer_cone_degrees), false);
      return;
    }
    for (int face = 0; face < 6; ++face) {
      Vec3 forward = {0, 0, 0};
      forward[face / 2] = face % 2 == 0 ? 1 : -1;
      add(forward, kOverlap, true);
    }
  }

  const Light& light_;
  const ShadowedPicture& picture_;
  bool is_sun_;
  Vec3 centre_{};
  Corners casters_{};
  double coarseness_ = 1;
  bool was_coarsened_ = false;  // the last window needed more texels than a map may have
};

}  // namespace

View ShadowView::ToView() const {
  const double across = 2 / (texel * width);
  const double down = 2 / (texel * height);
  Mat4 projection;
  if (perspective) {
    projection[2] = {0, 0, -(far + near) / (far - near), -2 * far * near / (far - near)};
    projection[3] = {0, 0, -1, 0};
  } else {
    projection[2] = {0, 0, -2 / (far - near), -(far + near) / (far - near)};
  }
  return {width, height, from_world,
          Translation({-1 - left * across, 1 - top * down, 0}) * Scaling({across, down, 1}) *
              projection};
}

std::vector<ShadowView> FitShadowViews(const Light& light, std::span<const Item> casters,
                                       const ShadowedPicture& picture) {
  if (!(Diagonal(LooseBounds(casters)) > 0)) return {};
  return Fitter(light, casters, picture).Fit();
}

}  // namespace rasterd
