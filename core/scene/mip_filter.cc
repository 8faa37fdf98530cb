#include "core/scene/mip_filter.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/scene/mip_filter.cc"
#include <hwy/foreach_target.h>

#include "core/math/srgb-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

// The texels of a line of `size` that texel `index` of the halved line covers, from 2 * index on,
// and by how much. With an odd size, each shares a texel with its neighbours.
struct Taps {
  HWY_INLINE Taps(Floats index, int size) : count(size == 1 ? 1 : 2 + size % 2) {
    const int whole_pairs = size / 2;
    const Floats half = Splat(static_cast<float>(whole_pairs));
    const Floats one = Splat(1.0F);
    weights = count == 3 ? Floats3{half - index, half, index + one} : Floats3{one, one, one};
  }

  [[nodiscard]] HWY_INLINE Floats Weight(int tap) const {
    return tap == 0 ? weights.x : tap == 1 ? weights.y : weights.z;
  }

  int count;
  Floats3 weights;
};

// Every other texel from `first` on. May read past the row, which a Buffer allows.
HWY_INLINE Ints LoadAlternate(const Rgba8* first) {
  const auto* texels = reinterpret_cast<const int32_t*>(first);
  return hn::ConcatEven(kI, Load(texels + kLanes), Load(texels));
}

class Average {
 public:
  HWY_INLINE Average(ColorSpace space, AlphaUse alpha)
      : srgb_(space == ColorSpace::kSrgb), by_coverage_(alpha == AlphaUse::kCoverage) {}

  HWY_INLINE void Add(Ints texels, Floats area) {
    const Floats alpha = CodeOf<3>(texels);
    // The small part keeps the colour of a wholly clear region.
    const Floats weight = by_coverage_ ? area * (alpha + Splat(1.0F / 256)) : area;
    const Floats3 light = srgb_ ? DecodeSrgb(texels)
                                : Floats3{CodeOf<0>(texels), CodeOf<1>(texels), CodeOf<2>(texels)};
    light_ = light_ + light * weight;
    weight_ = weight_ + weight;
    alpha_ = alpha_ + alpha * area;
    area_ = area_ + area;
  }

  [[nodiscard]] HWY_INLINE Ints Texels() const {
    const Floats3 light = light_ * (Splat(1.0F) / weight_);
    const Ints color = srgb_ ? EncodeSrgb(light)
                             : RoundToInts(light.x) | hn::ShiftLeft<8>(RoundToInts(light.y)) |
                                   hn::ShiftLeft<16>(RoundToInts(light.z));
    return color | hn::ShiftLeft<24>(RoundToInts(alpha_ / area_));
  }

 private:
  bool srgb_;
  bool by_coverage_;
  Floats3 light_ = {Splat(0.0F), Splat(0.0F), Splat(0.0F)};
  Floats weight_ = Splat(0.0F);
  Floats alpha_ = Splat(0.0F);
  Floats area_ = Splat(0.0F);
};

template <class Visit>
HWY_INLINE void ForEachTap(const MipLevel& from, size_t x, size_t y, const Taps& across,
                           const Taps& down, const Visit& visit) {
#pragma GCC unroll 3
  for (int j = 0; j < down.count; ++j) {
#pragma GCC unroll 3
    for (int i = 0; i < across.count; ++i) {
      visit(LoadAlternate(from.Row(2 * y + j) + 2 * x + i), across.Weight(i) * down.Weight(j));
    }
  }
}

}  // namespace

HWY_FLATTEN void HalveRow(const MipLevel from, ColorSpace space, AlphaUse alpha, int y,
                          std::span<Rgba8> out) {
  const Taps down(Splat(static_cast<float>(y)), from.height);
  for (size_t x = 0; x < out.size(); x += kLanes) {
    const Taps across(ToFloats(hn::Iota(kI, static_cast<int32_t>(x))), from.width);
    // Painted textures are mostly flat, and an average of equal texels is that texel.
    Ints texels = LoadAlternate(from.Row(size_t{2} * y) + 2 * x);
    Ints differences = Splat(0);
    ForEachTap(from, x, y, across, down, [&](Ints tap, Floats /*area*/) HWY_ATTR {
      differences = differences | (tap ^ texels);
    });
    if (!All(differences == Splat(0))) {
      Average average(space, alpha);
      ForEachTap(from, x, y, across, down,
                 [&](Ints tap, Floats area) HWY_ATTR { average.Add(tap, area); });
      texels = average.Texels();
    }
    if (x + kLanes <= out.size()) {
      Store(texels, reinterpret_cast<int32_t*>(&out[x]));
    } else {
      std::array<int32_t, kLanes> last;
      Store(texels, last.data());
      std::memcpy(&out[x], last.data(), out.subspan(x).size_bytes());
    }
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void HalveRow(const MipLevel& from, ColorSpace space, AlphaUse alpha, int y, std::span<Rgba8> out) {
  RASTERD_DISPATCH(HalveRow)(from, space, alpha, y, out);
}

}  // namespace rasterd
#endif
