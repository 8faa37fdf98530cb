#include "core/shade/interpolate.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/interpolate.cc"
#include <hwy/foreach_target.h>

#include "core/shade/run-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

struct Sampled {
  Floats4 value, dx, dy;
};

HWY_INLINE Floats4 Splat4(const Vec4f& v) {
  return {Splat(v.x), Splat(v.y), Splat(v.z), Splat(v.w)};
}

HWY_INLINE Sampled Evaluate(const Floats4& dx, const Floats4& dy, const Floats4& at_origin,
                            Floats x, Floats y) {
  return {{dx.x * x + dy.x * y + at_origin.x, dx.y * x + dy.y * y + at_origin.y,
           dx.z * x + dy.z * y + at_origin.z, dx.w * x + dy.w * y + at_origin.w},
          dx,
          dy};
}

HWY_INLINE Sampled Sample(const VaryingPlanes* planes, const Run& run, int i) {
  const Slot* slots = &run.slots[i];
  const Floats x = Load(&run.x[i]);
  const Floats y = Load(&run.y[i]);
  if (All(Load(slots) == Splat(slots[0]))) {
    const VaryingPlanes& shared = planes[slots[0]];
    return Evaluate(Splat4(shared.dx), Splat4(shared.dy), Splat4(shared.at_origin), x, y);
  }
  const auto of = [&](int lane) { return planes + static_cast<uint32_t>(slots[lane]); };
  const Floats8 slopes = LoadLongRows([&](int lane) { return &of(lane)->dx; });
  return Evaluate(slopes.first, slopes.second,
                  LoadRows([&](int lane) { return &of(lane)->at_origin; }), x, y);
}

// A pixel's centre can lie outside its triangle, even past the horizon, where 1/w is negative.
HWY_INLINE Floats InverseW(const Sampled& sampled) { return hn::Abs(sampled.value.w); }

}  // namespace

void Interpolate(const VaryingPlanes* planes, const Run& run, Lanes3& HWY_RESTRICT out) {
  for (int i = 0; i < run.count; i += kLanes) {
    const Sampled sampled = Sample(planes, run, i);
    const Floats inverse_w = InverseW(sampled);
    // Dividing, not multiplying by a reciprocal, gives back a constant exactly.
    Store({sampled.value.x / inverse_w, sampled.value.y / inverse_w, sampled.value.z / inverse_w},
          out, i);
  }
}

void InterpolateWithFacets(const VaryingPlanes* planes, const Run& run,
                           Lanes3& HWY_RESTRICT positions, Lanes3& HWY_RESTRICT facets) {
  for (int i = 0; i < run.count; i += kLanes) {
    const Sampled sampled = Sample(planes, run, i);
    const Floats3 position = Xyz(sampled.value) * (Splat(1.0F) / InverseW(sampled));
    Store(position, positions, i);
    Store(Normalize(Cross(ScaledToAboutOne(Xyz(sampled.dx) - position * sampled.dx.w),
                          ScaledToAboutOne(Xyz(sampled.dy) - position * sampled.dy.w))),
          facets, i);
  }
}

void InterpolateDirection(const VaryingPlanes* planes, const Run& run, Lanes3& HWY_RESTRICT out) {
  for (int i = 0; i < run.count; i += kLanes) Store(Xyz(Sample(planes, run, i).value), out, i);
  for (int i = 0; i < run.count; i += kLanes) Store(Normalize(Load(out, i)), out, i);
}

void InterpolateUvs(const VaryingPlanes* planes, const Run& run, RunUvs& HWY_RESTRICT out) {
  for (int i = 0; i < run.count; i += kLanes) {
    const Sampled sampled = Sample(planes, run, i);
    const Floats w = Splat(1.0F) / InverseW(sampled);
    const Floats u = sampled.value.x * w;
    const Floats v = sampled.value.y * w;
    const Floats step = w * Splat(run.spacing);
    Store(u, &out.u[i]);
    Store(v, &out.v[i]);
    Store((sampled.dx.x - u * sampled.dx.w) * step, &out.du_dx[i]);
    Store((sampled.dx.y - v * sampled.dx.w) * step, &out.dv_dx[i]);
    Store((sampled.dy.x - u * sampled.dy.w) * step, &out.du_dy[i]);
    Store((sampled.dy.y - v * sampled.dy.w) * step, &out.dv_dy[i]);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void Interpolate(const VaryingPlanes* planes, const Run& run, Lanes3& out) {
  RASTERD_DISPATCH(Interpolate)(planes, run, out);
}

void InterpolateWithFacets(const VaryingPlanes* planes, const Run& run, Lanes3& positions,
                           Lanes3& facets) {
  RASTERD_DISPATCH(InterpolateWithFacets)(planes, run, positions, facets);
}

void InterpolateDirection(const VaryingPlanes* planes, const Run& run, Lanes3& out) {
  RASTERD_DISPATCH(InterpolateDirection)(planes, run, out);
}

void InterpolateUvs(const VaryingPlanes* planes, const Run& run, RunUvs& out) {
  RASTERD_DISPATCH(InterpolateUvs)(planes, run, out);
}

}  // namespace rasterd
#endif
