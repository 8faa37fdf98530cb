#include "core/trace/denoise.h"

#include <algorithm>
#include <cstdlib>

#include "core/base/parallel.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/trace/denoise.cc"
#include <hwy/foreach_target.h>

#include "core/trace/band-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

using Guides = Denoiser::Guides;
using Ratios = Denoiser::Ratios;

constexpr float kNone = -1;

HWY_INLINE Floats MeanOf(const Floats3& v) { return (v.x + v.y + v.z) * Splat(1.0F / 3); }

// Calls visit(place, weight, distance) for five by five pixels, `step` apart, but for the middle
// one.
template <class Visit>
HWY_INLINE void ForEachNeighbour(size_t place, int pitch, int step, const Visit& visit) {
  constexpr std::array<float, 3> kBell = {1, 2.0F / 3, 1.0F / 6};
  for (int y = -2; y <= 2; ++y) {
    for (int x = -2; x <= 2; ++x) {
      if (x == 0 && y == 0) continue;
      visit(place + ptrdiff_t{step} * (y * pitch + x), kBell[std::abs(x)] * kBell[std::abs(y)],
            static_cast<float>(step * std::max(std::abs(x), std::abs(y))));
    }
  }
}

}  // namespace

void FindGuides(const LightBand& band, float width, float growth, size_t begin, size_t end,
                Guides& out) {
  for (size_t place = begin; place < end; place += kLanes) {
    const Floats3 position =
        Load(band.positions, place) * (Splat(1.0F) / AtLeast(Load(band.lit, place), 1e-9F));
    Store(position, out.positions, place);
    Store(Normalize(Load(band.normals, place)), out.normals, place);
    const Floats pixel = Splat(width) + Splat(growth) * hn::Sqrt(Dot(position, position));
    Store(Splat(1.0F) / AtLeast(pixel, 1e-15F), out.per_width, place);
  }
}

void Divide(const NoisyLight& noisy, size_t begin, size_t end, Ratios& out) {
  for (size_t place = begin; place < end; place += kLanes) {
    const Floats3 light = Load(noisy.light, place);
    const Floats3 detail = Load(noisy.detail, place);
    const FloatMask is_there = MeanOf(detail) > Splat(1e-12F);
    const Floats per_detail = hn::IfThenElseZero(is_there, Splat(1.0F) / MeanOf(detail));
    const auto ratio = [&](Floats part, Floats whole) HWY_ATTR {
      return Clamp(hn::IfThenElse(whole > Splat(0.0F), part / whole, MeanOf(light) * per_detail), 0,
                   1e9F);
    };
    Store({ratio(light.x, detail.x), ratio(light.y, detail.y), ratio(light.z, detail.z)},
          out.values, place);
    const Floats variance = Clamp(Load(noisy.variance, place) * per_detail * per_detail, 0, 1e18F);
    Store(hn::IfThenElse(is_there, variance, Splat(kNone)), out.variance, place);
  }
}

// One pair of halves says little about a pixel's noise, so its neighbours' count too. They must not
// talk it down, or a speck would pass for a detail.
void SmoothVariance(const Ratios& in, size_t begin, size_t end, Ratios& out) {
  for (size_t place = begin; place < end; place += kLanes) {
    const Floats own = Load(in.variance, place);
    Floats sum = own;
    Floats total = Splat(1.0F);
    ForEachNeighbour(
        place, in.variance.width, 1, [&](size_t other, float bell, float /*distance*/) HWY_ATTR {
          const Floats variance = Load(in.variance, other);
          const Floats weight = hn::IfThenElseZero(variance >= Splat(0.0F), Splat(bell));
          sum = sum + variance * weight;
          total = total + weight;
        });
    Store(hn::IfThenElse(own >= Splat(0.0F), hn::Max(sum / total, own), own), out.variance, place);
    Store(Load(in.values, place), out.values, place);
  }
}

// One round of Dammertz and others, "Edge-avoiding a-trous wavelet transform".
HWY_FLATTEN void FilterRow(const Guides& guides, const Ratios& in, int step, size_t begin,
                           size_t end, Ratios& out) {
  constexpr float kTrust = 2;     // in variances: the square of a difference that may well be noise
  constexpr float kPerTurn = 30;  // for one minus the cosine between two normals
  constexpr float kPerRise = 2;   // for the square of the slope up to a neighbour
  for (size_t place = begin; place < end; place += kLanes) {
    const Floats variance = Load(in.variance, place);
    const Floats3 value = Load(in.values, place);
    const FloatMask is_noisy = variance > Splat(0.0F);
    Floats3 sum = value;
    Floats variances = variance;
    Floats total = Splat(1.0F);
    const auto add = [&](size_t other, float bell, float distance) HWY_ATTR {
      const Floats3 normal = Load(guides.normals, place);
      const Floats3 theirs = Load(in.values, other);
      const Floats their_variance = Load(in.variance, other);
      const Floats turn = OneMinus(Dot(normal, Load(guides.normals, other)));
      const Floats rise =
          Dot(normal, Load(guides.positions, other) - Load(guides.positions, place)) *
          Load(guides.per_width, place) * Splat(1 / distance);
      const Floats gap = MeanOf(theirs - value);
      const Floats unlike =
          turn * Splat(kPerTurn) + rise * rise * Splat(kPerRise) +
          gap * gap / AtLeast((variance + their_variance) * Splat(kTrust), 1e-20F);
      // Nearly two to the power of minus that, but it ends.
      const Floats like = Saturate(OneMinus(unlike * Splat(0.15F)));
      const Floats weight = hn::IfThenElseZero(their_variance >= Splat(0.0F),
                                               (like * like) * (like * like) * Splat(bell));
      sum = sum + theirs * weight;
      variances = variances + their_variance * weight * weight;
      total = total + weight;
    };
    if (!hn::AllFalse(kF, is_noisy)) ForEachNeighbour(place, in.variance.width, step, add);
    Store(Select(is_noisy, sum * (Splat(1.0F) / total), value), out.values, place);
    Store(hn::IfThenElse(is_noisy, variances / (total * total), variance), out.variance, place);
  }
}

void AddProduct(const Ratios& ratios, const NoisyLight& noisy, size_t begin, size_t end,
                BandPlanes& sum) {
  for (size_t place = begin; place < end; place += kLanes) {
    Store(Load(sum, place) + Load(ratios.values, place) * Load(noisy.detail, place), sum, place);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {
namespace {

// Calls visit(begin, end) with the picture's pixels in each row, up to `beyond` rows past the band.
template <class Visit>
void ForEachRow(const LightBand& band, int beyond, const Visit& visit) {
  constexpr size_t kGrain = 8;
  ParallelRanges(band.rows + 2 * beyond, kGrain, [&](size_t first, size_t end) {
    for (auto y = static_cast<int>(first); y < static_cast<int>(end); ++y) {
      const size_t begin = band.PlaceOf(0, band.top - beyond + y);
      visit(begin, begin + band.width);
    }
  });
}

}  // namespace

void Denoiser::Prepare(const LightBand& band) {
  if (guides_.per_width.IsEmpty()) {
    const auto plane = [&](float value) {
      return BandPlane(band.lit.width, band.lit.height, value);
    };
    const auto three = [&] { return BandPlanes{plane(0), plane(0), plane(0)}; };
    guides_ = {three(), three(), plane(0)};
    for (Ratios& ratios : ratios_) ratios = {three(), plane(-1)};
  }
  ForEachRow(band, kFilterReach, [&](size_t begin, size_t end) {
    RASTERD_DISPATCH(FindGuides)(band, pixel_width_, pixel_growth_, begin, end, guides_);
  });
}

void Denoiser::AddFiltered(const LightBand& band, const NoisyLight& noisy, BandPlanes& sum) {
  int beyond = kFilterReach;
  ForEachRow(band, beyond, [&](size_t begin, size_t end) {
    RASTERD_DISPATCH(Divide)(noisy, begin, end, ratios_[1]);
  });
  for (const int step : {0, 1, 2, 4, 8}) {
    std::swap(ratios_[0], ratios_[1]);
    beyond -= 2 * std::max(step, 1);
    ForEachRow(band, beyond, [&](size_t begin, size_t end) {
      step == 0 ? RASTERD_DISPATCH(SmoothVariance)(ratios_[0], begin, end, ratios_[1])
                : RASTERD_DISPATCH(FilterRow)(guides_, ratios_[0], step, begin, end, ratios_[1]);
    });
  }
  ForEachRow(band, 0, [&](size_t begin, size_t end) {
    RASTERD_DISPATCH(AddProduct)(ratios_[1], noisy, begin, end, sum);
  });
}

}  // namespace rasterd
#endif
