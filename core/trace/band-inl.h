#if defined(RASTERD_BAND_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_BAND_INL_H
#undef RASTERD_BAND_INL_H
#else
#define RASTERD_BAND_INL_H
#endif

#include "core/shade/pbr/math-inl.h"
#include "core/trace/light_band.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

HWY_INLINE Floats Load(const BandPlane& plane, size_t place) {
  return Load(plane.pixels.data() + place);
}
HWY_INLINE Floats3 Load(const BandPlanes& planes, size_t place) {
  return {Load(planes[0], place), Load(planes[1], place), Load(planes[2], place)};
}

HWY_INLINE void Store(Floats values, BandPlane& plane, size_t place) {
  Store(values, plane.pixels.data() + place);
}
HWY_INLINE void Store(const Floats3& values, BandPlanes& planes, size_t place) {
  Store(values.x, planes[0], place);
  Store(values.y, planes[1], place);
  Store(values.z, planes[2], place);
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
