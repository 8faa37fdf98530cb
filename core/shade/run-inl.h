#if defined(RASTERD_RUN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_RUN_INL_H
#undef RASTERD_RUN_INL_H
#else
#define RASTERD_RUN_INL_H
#endif

#include <utility>

#include "core/base/simd-inl.h"
#include "core/math/vector.h"
#include "core/shade/run.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

HWY_INLINE Floats3 Splat(Vec3f v) { return {Splat(v.x), Splat(v.y), Splat(v.z)}; }

HWY_INLINE Floats3 Load(const Lanes3& from, int i) {
  return {Load(&from.x[i]), Load(&from.y[i]), Load(&from.z[i])};
}

HWY_INLINE void Store(const Floats3& values, Lanes3& to, int i) {
  Store(values.x, &to.x[i]);
  Store(values.y, &to.y[i]);
  Store(values.z, &to.z[i]);
}

// Of any length that a float can hold.
HWY_INLINE Floats3 ScaledToAboutOne(const Floats3& v) {
  return v * UnitScale(hn::Abs(v.x) + hn::Abs(v.y) + hn::Abs(v.z));
}

// Sets fragments i onwards to the centres of these pixels, numbered as SampleLayout does it.
HWY_INLINE void PlaceAtCentres(const SampleLayout& layout, Ints pixels, Run& run, int i) {
  const int bits = layout.block_bits;
  const Ints in_block = Splat((1 << bits) - 1);
  const Ints blocks = hn::ShiftRightSame(pixels, 2 * bits);
  const Ints x = hn::ShiftLeftSame(blocks & Splat(kTileBlockSide - 1), bits) | (pixels & in_block);
  const Ints y = hn::ShiftLeftSame(hn::ShiftRight<4>(blocks), bits) |
                 (hn::ShiftRightSame(pixels, bits) & in_block);
  Store(ToFloats(x) + Splat(0.5F - kTileOrigin), &run.x[i]);
  Store(ToFloats(y) + Splat(0.5F - kTileOrigin), &run.y[i]);
}

// Calls visit(pixel) with the first pixel of each vector that the tile's blocks fill.
template <class Visit>
HWY_INLINE void ForEachPixelVector(const Tile& tile, const Visit& visit) {
  const Box blocks = tile.Blocks();
  const int block_pixels = tile.layout->BlockPixels();
  for (int row = 0; row <= blocks.bottom; ++row) {
    const int first = row * kTileBlockSide * block_pixels;
    const int end = first + (blocks.right + 1) * block_pixels;
    for (int pixel = first; pixel < end; pixel += kLanes) visit(pixel);
  }
}

// Gathers the vectors of pixels in which anything is seen into runs, and calls
// visit(run, pixel_of), where pixel_of(i) is the first pixel of the vector at fragment i. Calls
// skip(pixel) for each other vector. `slots` has one for each pixel.
template <class Skip, class Visit>
HWY_INLINE void ForEachPixelRun(const Tile& tile, const Slot* slots, const Skip& skip,
                                const Visit& visit) {
  Run run;
  std::array<int, kRunLength / kLanes> first_pixels;
  const auto pixel_of = [&](int i) { return first_pixels[i / kLanes]; };
  int count = 0;
  const auto finish_run = [&]() HWY_ATTR {
    Ints differences = Splat(0);
    for (int i = 0; i < count; i += kLanes) {
      differences = differences | (Load(&run.slots[i]) ^ Splat(run.slots[0]));
    }
    run.one_slot = All(differences == Splat(0));
    run.count = std::exchange(count, 0);
    visit(run, pixel_of);
  };
  const SampleLayout& layout = *tile.layout;
  const int row_bits = 2 * layout.block_bits + 4;
  ForEachPixelVector(tile, [&](int pixel) HWY_ATTR {
    const Ints seen = Load(slots + pixel);
    if (All(seen == Splat(kEmptySlot))) {
      skip(pixel);
      return;
    }
    first_pixels[count / kLanes] = pixel;
    Store(seen, &run.slots[count]);
    const int in_row = pixel & ((1 << row_bits) - 1);
    Store(Load(&layout.centres_x[in_row]), &run.x[count]);
    Store(Load(&layout.centres_y[in_row]) +
              Splat(static_cast<float>(pixel >> row_bits << layout.block_bits)),
          &run.y[count]);
    count += kLanes;
    if (count == kRunLength) finish_run();
  });
  if (count > 0) finish_run();
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
