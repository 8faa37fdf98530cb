#include "core/compare/driver_texels.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compare/driver_texels.cc"
#include <hwy/foreach_target.h>

#include "core/math/srgb-inl.h"
#include "core/shade/run-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

void DecodeTexels(const Vec4f* by_slot, const Run& run, Color factor, RunColors& HWY_RESTRICT out) {
  for (int i = 0; i < run.count; i += kLanes) {
    const Floats4 codes = LoadRows([&](int lane) { return &by_slot[run.slots[i + lane]]; });
    const Floats3 color = {DecodeSrgb(codes.x), DecodeSrgb(codes.y), DecodeSrgb(codes.z)};
    Store(color * Splat(Vec3f{factor.r, factor.g, factor.b}), out.rgb, i);
    Store(Splat(1.0F), &out.alpha[i]);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void DriverTexels::Read(const ShadeInputs& inputs, RunColors& out) const {
  RASTERD_DISPATCH(DecodeTexels)
  (codes.data(), inputs.run, inputs.surface.material->base_color, out);
}

}  // namespace rasterd
#endif
