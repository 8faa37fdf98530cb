#include "core/shade/geometry_values.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/geometry_values.cc"
#include <hwy/foreach_target.h>

#include "core/shade/interpolate.h"
#include "core/shade/run-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

// Also turns NaN, whose bits differ between CPUs, and minus zero into zero.
HWY_INLINE Floats WhereSeen(const Run& run, int i, Floats values) {
  const FloatMask seen = ForFloats(Load(&run.slots[i]) != Splat(kEmptySlot));
  return hn::IfThenElseZero(hn::And(seen, hn::Abs(values) > Splat(0.0F)), values);
}

}  // namespace

void FindDepths(const Tile& tile, const Planes& planes, float sign, TilePixels<float>& out) {
  const auto clear = [&](int pixel) HWY_ATTR { Store(Splat(0.0F), &out[pixel]); };
  ForEachPixelRun(tile, tile.slots.data(), clear, [&](const Run& run, auto pixel_of) HWY_ATTR {
    Lanes3 positions;
    Interpolate(planes.Of(Varying::kPosition), run, positions);
    for (int i = 0; i < run.count; i += kLanes) {
      Store(WhereSeen(run, i, Load(&positions.z[i]) * Splat(sign)), &out[pixel_of(i)]);
    }
  });
}

void FindNormals(const Tile& tile, const Planes& planes, TilePixels<Vec3f>& out) {
  const auto clear = [&](int pixel) { std::fill_n(&out[pixel], kLanes, Vec3f{}); };
  ForEachPixelRun(tile, tile.slots.data(), clear, [&](const Run& run, auto pixel_of) HWY_ATTR {
    Lanes3 normals;
    InterpolateDirection(planes.Of(Varying::kNormal), run, normals);
    for (int i = 0; i < run.count; i += kLanes) {
      const Floats3 n = Load(normals, i);
      hn::StoreInterleaved3(WhereSeen(run, i, n.x), WhereSeen(run, i, n.y), WhereSeen(run, i, n.z),
                            kF, &out[pixel_of(i)].x);
    }
  });
}

void LookUpSlots(const Tile& tile, const uint32_t* by_slot, TilePixels<uint32_t>& out) {
  ForEachPixelVector(tile, [&](int pixel) HWY_ATTR {
    const Slot* slots = &tile.slots[pixel];
    if (All(Load(slots) == Splat(slots[0]))) {
      hn::StoreU(hn::Set(kU, by_slot[slots[0]]), kU, &out[pixel]);
    } else {
      hn::StoreU(hn::GatherIndex(kU, by_slot, Load(slots)), kU, &out[pixel]);
    }
  });
}

bool IsAnythingSeen(const Tile& tile) {
  Ints all = Splat(kEmptySlot);
  ForEachPixelVector(tile, [&](int pixel) HWY_ATTR { all = all | Load(&tile.slots[pixel]); });
  return !All(all == Splat(kEmptySlot));
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void FindDepths(const Tile& tile, const Planes& planes, float sign, TilePixels<float>& out) {
  RASTERD_DISPATCH(FindDepths)(tile, planes, sign, out);
}

void FindNormals(const Tile& tile, const Planes& planes, TilePixels<Vec3f>& out) {
  RASTERD_DISPATCH(FindNormals)(tile, planes, out);
}

void LookUpSlots(const Tile& tile, const uint32_t* by_slot, TilePixels<uint32_t>& out) {
  RASTERD_DISPATCH(LookUpSlots)(tile, by_slot, out);
}

bool IsAnythingSeen(const Tile& tile) { return RASTERD_DISPATCH(IsAnythingSeen)(tile); }

}  // namespace rasterd
#endif
