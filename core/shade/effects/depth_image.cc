#include "core/shade/effects/depth_image.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/effects/depth_image.cc"
#include <hwy/foreach_target.h>

#include "core/shade/pbr/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

void ConvertDepths(const Tile& tile, Vec4f numerator, Vec4f denominator, TilePixels<float>& out) {
  Run run;
  ForEachPixelVector(tile, [&](int pixel) HWY_ATTR {
    PlaceAtCentres(*tile.layout, hn::Iota(kI, 0) + Splat(pixel), run, 0);
    const Floats3 place = {ImageX(tile, run, 0), ImageY(tile, run, 0), Load(&tile.depths[pixel])};
    const auto value = [&](Vec4f plane) HWY_ATTR {
      return Dot(place, Splat(Vec3f{plane.x, plane.y, plane.z})) + Splat(plane.w);
    };
    const Floats depth = Clamp(value(numerator) / value(denominator), -kNoDepth, kNoDepth);
    Store(hn::IfThenElse(place.z < Splat(kFarDepth), depth, Splat(kNoDepth)), &out[pixel]);
  });
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

DepthConverter::DepthConverter(const Viewport& viewport, const Rays& rays) {
  const Mat4 unproject = Inverse(rays.to_clip).value_or(Mat4()) * Translation({-1, -1, 0}) *
                         Scaling({2.0 / viewport.width, 2.0 / viewport.height, 1});
  const auto plane = [&](Vec4 row) {
    const Vec4 p = Transpose(unproject) * row;
    const Vec3f slopes = Narrow({p.x, p.y, p.z});
    return Vec4f{slopes.x, slopes.y, slopes.z, static_cast<float>(p.w)};
  };
  numerator_ = plane({rays.forward.x, rays.forward.y, rays.forward.z, 0});
  denominator_ = plane({0, 0, 0, 1});
}

void DepthConverter::Convert(const Tile& tile, TilePixels<float>& out) const {
  RASTERD_DISPATCH(ConvertDepths)(tile, numerator_, denominator_, out);
}

}  // namespace rasterd
#endif
