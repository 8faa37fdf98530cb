#include "core/shade/rays.h"

namespace rasterd {
namespace {

Vec3 Unproject(const Mat4& from_clip, double x, double y, double z) {
  const Vec4 p = from_clip * Vec4{x, y, z, 1};
  return Vec3{p.x, p.y, p.z} / p.w;
}

}  // namespace

Rays::Rays(const Viewport& viewport, const Mat4& from_world)
    : to_clip(viewport.ToClip(Inverse(from_world).value_or(Mat4()))) {
  const Mat4 from_clip = Inverse(to_clip).value_or(Mat4());
  // The far plane may be at infinity, but halfway there is not.
  const auto along = [&](double x, double y) {
    return Unproject(from_clip, x, y, -0.5) - Unproject(from_clip, x, y, -1);
  };
  const Vec3 w_axis = {to_clip[3][0], to_clip[3][1], to_clip[3][2]};
  const bool perspective = w_axis != Vec3{0, 0, 0};
  const Vec3 axis = Normalize(perspective ? w_axis : along(0, 0));
  const auto direction_at = [&](double x, double y) {
    return perspective ? along(x, y) / Dot(along(x, y), axis) : axis;
  };
  const auto origin_at = [&](double x, double y) {
    const Vec3 near = Unproject(from_clip, x, y, -1);
    return near - direction_at(x, y) * Dot(near, axis);
  };
  const auto gradient = [&](const auto& at) {
    return ImageGradient{Narrow(at(-1, -1)), Narrow((at(1, -1) - at(-1, -1)) / viewport.width),
                         Narrow((at(-1, 1) - at(-1, -1)) / viewport.height)};
  };
  forward = Narrow(axis);
  origin = gradient(origin_at);
  direction = gradient(direction_at);
  const ImageGradient& spread = perspective ? direction : origin;
  right = Narrow(Normalize(Widen(spread.dx)));
  down = Narrow(Normalize(Widen(spread.dy)));
  pixel_width = Dot(origin.dx, right);
  pixel_growth = Dot(direction.dx, right);
  pixel_aspect = Dot(spread.dy, down) / Dot(spread.dx, right);
}

}  // namespace rasterd
