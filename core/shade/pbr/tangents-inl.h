#if defined(RASTERD_TANGENTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_TANGENTS_INL_H
#undef RASTERD_TANGENTS_INL_H
#else
#define RASTERD_TANGENTS_INL_H
#endif

#include "core/scene/material.h"
#include "core/shade/run-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

// The way along a triangle in which a normal map's image runs to the right or, with `up`, upwards.
// The edges leave one corner; `uv1` and `uv2` are the changes in texture coordinates along them.
// The length means nothing.
HWY_INLINE Floats3 ImageAxis(const TextureMap& map, bool up, const Floats3& edge1,
                             const Floats3& edge2, const Floats3& uv1, const Floats3& uv2) {
  const auto in_image = [&](int axis, const Floats3& uv) HWY_ATTR {
    return uv.x * Splat(map.uv_transform[axis].x) + uv.y * Splat(map.uv_transform[axis].y);
  };
  const Floats u1 = in_image(0, uv1);
  const Floats u2 = in_image(0, uv2);
  const Floats v1 = in_image(1, uv1);
  const Floats v2 = in_image(1, uv2);
  const Floats3 axis = up ? edge1 * u2 - edge2 * u1 : edge1 * v2 - edge2 * v1;
  return axis * hn::IfThenElse(u1 * v2 < u2 * v1, Splat(-1.0F), Splat(1.0F));
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
