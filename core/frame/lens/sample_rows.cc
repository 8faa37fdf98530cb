#include "core/frame/lens/sample_rows.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/frame/lens/sample_rows.cc"
#include <hwy/foreach_target.h>

#include "core/math/srgb-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

static_assert(LensCell::kSide % kLanes == 0, "a vector lies within one cell");

// Where some pixels' centres are in a grid. Whatever the map holds, that is inside the margin.
struct Places {
  HWY_INLINE Places(const LensMap& map, int column, int row, const PinholeGrid& grid,
                    float margin) {
    const auto place = [&](Floats pinhole, float start, int size) HWY_ATTR {
      return Clamp((pinhole - Splat(start)) * Splat(grid.scale), margin,
                   static_cast<float>(size) - margin);
    };
    const Floats pinhole_x = Load(&map.x.At(column, row));
    x = place(pinhole_x, grid.left, grid.width);
    y = place(Load(&map.y.At(column, row)), grid.top, grid.height);
    beyond_reach = ForInts(hn::IsNaN(pinhole_x));
  }

  Floats x, y;
  IntMask beyond_reach;
};

// A box filter along one axis.
struct Taps {
  // The box is as wide as one of the picture's pixels, to the nearest half of a source pixel.
  static float HalfWidth(const PinholeGrid& grid, double magnification) {
    const double half = std::clamp<double>(grid.scale / magnification / 2, 0.5, kWidestFilter);
    return static_cast<float>(std::round(4 * half) / 4);
  }

  HWY_INLINE Taps(Floats centre, float half_width)
      : from(centre - Splat(half_width)),
        to(centre + Splat(half_width)),
        first(hn::Floor(from)),
        count(static_cast<int>(std::ceil(2 * half_width)) + 1) {}

  [[nodiscard]] HWY_INLINE Floats Weight(int tap) const {
    const Floats start = first + Splat(static_cast<float>(tap));
    return hn::Max(hn::Min(start + Splat(1.0F), to) - hn::Max(start, from), Splat(0.0F));
  }

  Floats from, to, first;
  int count;
};

// Calls visit(pixels, tap across, tap down) for each tap.
template <class Visit>
HWY_INLINE void ForEachTap(const Image<Rgba8>& source, const Taps& across, const Taps& down,
                           const Visit& visit) {
  std::array<int32_t, kLanes> starts;
  Store(RoundToInts(down.first) * Splat(source.width) + RoundToInts(across.first), starts.data());
  for (int y = 0; y < down.count; ++y) {
    for (int x = 0; x < across.count; x += 4) {
      const Rgba8* corner = &source.At(x, y);
      const Floats4 four = LoadRows([&](int lane) { return corner + starts[lane]; });
      visit(BitsOf(four.x), x, y);
      if (x + 1 < across.count) visit(BitsOf(four.y), x + 1, y);
      if (x + 2 < across.count) visit(BitsOf(four.z), x + 2, y);
      if (x + 3 < across.count) visit(BitsOf(four.w), x + 3, y);
    }
  }
}

HWY_INLINE Ints Average(const Image<Rgba8>& source, const Taps& across, const Taps& down) {
  // The background and flat faces repeat themselves, and each code survives the long way.
  Ints in_all = Splat(-1);
  Ints in_any = Splat(0);
  ForEachTap(source, across, down, [&](Ints pixels, int /*x*/, int /*y*/) HWY_ATTR {
    in_all = in_all & pixels;
    in_any = in_any | pixels;
  });
  const auto unless_clear = [](Ints pixels) HWY_ATTR {
    return hn::IfThenZeroElse(ShiftDown<24>(pixels) == Splat(0), pixels);
  };
  if (All(in_all == in_any)) return unless_clear(in_all);

  const Floats zero = Splat(0.0F);
  Floats3 light = {zero, zero, zero};
  Floats alpha = zero;
  ForEachTap(source, across, down, [&](Ints pixels, int x, int y) HWY_ATTR {
    const Floats weight = across.Weight(x) * down.Weight(y) * CodeOf<3>(pixels);
    light = light + DecodeSrgb(pixels) * weight;
    alpha = alpha + weight;
  });
  const Floats per_alpha = Splat(1.0F) / alpha;
  const auto straight = [&](Floats sum) HWY_ATTR { return Clamp(sum * per_alpha, 0, 1); };
  const Floats area = (across.to - across.from) * (down.to - down.from);
  return unless_clear(EncodeSrgb(Floats3{straight(light.x), straight(light.y), straight(light.z)}) |
                      hn::ShiftLeft<24>(RoundToInts(alpha / area)));
}

}  // namespace

void FindNearest(const LensMap& map, const PixelRow& row, const PinholeGrid& grid, PixelOrder order,
                 int32_t* numbers) {
  const Ints step_across = Splat(order == PixelOrder::kByRows ? 1 : grid.height);
  const Ints step_down = Splat(order == PixelOrder::kByRows ? grid.width : 1);
  for (int i = 0; i < row.count; i += kLanes) {
    const Places places(map, row.x + i, row.y, grid, 0.5F);
    const Ints number = RoundToInts(hn::Floor(places.x)) * step_across +
                        RoundToInts(hn::Floor(places.y)) * step_down;
    Store(hn::IfThenElse(places.beyond_reach, Splat(kBeyondReach), number), numbers + i);
  }
}

HWY_FLATTEN void FilterColors(const LensMap& map, const PixelRow& row, const PinholeGrid& grid,
                              const Image<Rgba8>& source, Rgba8 beyond_reach,
                              Image<Rgba8>& picture) {
  const Ints beyond = Splat(std::bit_cast<int32_t>(beyond_reach));
  const int end = row.x + row.count;
  for (int left = row.x; left < end; left += LensCell::kSide) {
    const LensCell& cell = map.cells.At(left >> LensCell::kBits, row.y >> LensCell::kBits);
    const int count = std::min(LensCell::kSide, end - left);
    Rgba8* out = &picture.At(left, row.y);
    if (cell.area.IsEmpty()) {
      std::fill_n(out, count, beyond_reach);
      continue;
    }
    const float half_width = Taps::HalfWidth(grid, cell.across);
    const float half_height = Taps::HalfWidth(grid, cell.down);
    std::array<int32_t, LensCell::kSide> pixels;
    for (int i = 0; i < count; i += kLanes) {
      const Places places(map, left + i, row.y, grid, kWidestFilter + 1.5F);
      const Ints average = Average(source, {places.x, half_width}, {places.y, half_height});
      Store(hn::IfThenElse(places.beyond_reach, beyond, average), &pixels[i]);
    }
    std::memcpy(out, pixels.data(), count * sizeof(Rgba8));
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void FindNearest(const LensMap& map, const PixelRow& row, const PinholeGrid& grid, PixelOrder order,
                 int32_t* numbers) {
  RASTERD_DISPATCH(FindNearest)(map, row, grid, order, numbers);
}

void FilterColors(const LensMap& map, const PixelRow& row, const PinholeGrid& grid,
                  const Image<Rgba8>& source, Rgba8 beyond_reach, Image<Rgba8>& picture) {
  RASTERD_DISPATCH(FilterColors)(map, row, grid, source, beyond_reach, picture);
}

}  // namespace rasterd
#endif
