#include "core/shade/resolve.h"

#include <bit>
#include <cstring>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/resolve.cc"
#include <hwy/foreach_target.h>

#include "core/math/srgb-inl.h"
#include "core/shade/run-inl.h"
#include "core/shade/shader.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

struct Weighted {
  Ints red_green, blue_alpha;
};

HWY_INLINE Weighted Weigh(const RunColors& colors, int i, Ints weights) {
  const Floats weight = ToFloats(weights);
  const auto share = [&](const Lanes<float>& channel)
                         HWY_ATTR { return RoundToInts(Clamp(Load(&channel[i]), 0, 1) * weight); };
  return {share(colors.rgb.x) | hn::ShiftLeft<16>(share(colors.rgb.y)),
          share(colors.rgb.z) | hn::ShiftLeft<16>(share(colors.alpha))};
}

HWY_INLINE Ints Resolve(Ints red_green, Ints blue_alpha, const Color& background) {
  const Ints low = Splat(0xFFFF);
  const Ints covered = ShiftDown<16>(blue_alpha);
  Floats3 rgb = {ToFloats(red_green & low), ToFloats(ShiftDown<16>(red_green)),
                 ToFloats(blue_alpha & low)};
  Ints alpha_code = Splat(255);
  if (All(covered == Splat(kFullWeight))) {
    rgb = rgb * Splat(1.0F / kFullWeight);
  } else {
    const Floats behind = ToFloats(Splat(kFullWeight) - covered) * Splat(background.a);
    const Floats alpha = ToFloats(covered) + behind;
    rgb = (rgb + Splat(Vec3f{background.r, background.g, background.b}) * behind) *
          (Splat(1.0F) / alpha);
    // Glass can reflect more light than its alpha holds.
    const Floats most = Splat(kFullWeight * (1.0F / kFullWeight));
    rgb = {hn::Min(rgb.x, most), hn::Min(rgb.y, most), hn::Min(rgb.z, most)};
    alpha_code = RoundToInts(alpha * Splat(255.0F / kFullWeight));
  }
  return hn::IfThenZeroElse(alpha_code == Splat(0),
                            EncodeSrgb(rgb) | hn::ShiftLeft<24>(alpha_code));
}

}  // namespace

// Sets the sums to the first fragment of each pixel, all of which are on one surface.
bool ShadeFirstFragments(const ShadeFrame& frame, const Tile& tile, const ShadeScratch& scratch,
                         PixelSums& HWY_RESTRICT sums) {
  const TileFragments& fragments = scratch.fragments;
  bool any = false;
  const auto clear = [&](int pixel) HWY_ATTR {
    Store(Splat(0), &sums.red_green[pixel]);
    Store(Splat(0), &sums.blue_alpha[pixel]);
  };
  ForEachPixelRun(tile, fragments.first_slots, clear, [&](const Run& run, auto pixel_of) HWY_ATTR {
    any = true;
    RunColors colors;
    rasterd::Shade({frame, tile, scratch.planes, *scratch.planes.Surfaces()[0], run}, colors);
    for (int i = 0; i < run.count; i += kLanes) {
      const int pixel = pixel_of(i);
      const Ints weights =
          tile.layout->count == 1 ? Splat(kFullWeight) : Load(&fragments.first_weights[pixel]);
      const Weighted weighted =
          Weigh(colors, i, hn::IfThenZeroElse(Load(&run.slots[i]) == Splat(kEmptySlot), weights));
      Store(weighted.red_green, &sums.red_green[pixel]);
      Store(weighted.blue_alpha, &sums.blue_alpha[pixel]);
    }
  });
  return any;
}

void AddRun(const ShadeInputs& inputs, const int32_t* tags, PixelSums& HWY_RESTRICT sums) {
  RunColors colors;
  rasterd::Shade(inputs, colors);
  const int count = inputs.run.count;
  Lanes<int32_t> red_green;
  Lanes<int32_t> blue_alpha;
  for (int i = 0; i < count; i += kLanes) {
    const Weighted weighted = Weigh(colors, i, ShiftDown<tag::kValueShift>(Load(tags + i)));
    Store(weighted.red_green, &red_green[i]);
    Store(weighted.blue_alpha, &blue_alpha[i]);
  }
  const auto add = [](int32_t& sum, int32_t more) {
    sum = static_cast<int32_t>(static_cast<uint32_t>(sum) + static_cast<uint32_t>(more));
  };
#pragma GCC unroll 2
  for (int i = 0; i < count; ++i) {
    add(sums.red_green[tag::Pixel(tags[i])], red_green[i]);
    add(sums.blue_alpha[tag::Pixel(tags[i])], blue_alpha[i]);
  }
}

void ResolveRun(const RunColors& colors, int count, Color background, Rgba8* out) {
  Lanes<int32_t> pixels;
  for (int i = 0; i < count; i += kLanes) {
    const Weighted whole = Weigh(colors, i, Splat(kFullWeight));
    Store(Resolve(whole.red_green, whole.blue_alpha, background), &pixels[i]);
  }
  std::memcpy(out, pixels.data(), count * sizeof(Rgba8));
}

Rgba8 ResolveEmpty(Color background) {
  return std::bit_cast<Rgba8>(hn::GetLane(Resolve(Splat(0), Splat(0), background)));
}

void ResolveTile(const Tile& tile, const PixelSums& sums, Color background,
                 TilePixels<Rgba8>& HWY_RESTRICT out) {
  // The background and flat faces repeat themselves.
  Weighted last = {Splat(0), Splat(0)};
  Ints resolved = Resolve(last.red_green, last.blue_alpha, background);
  ForEachPixelVector(tile, [&](int pixel) HWY_ATTR {
    const Weighted next = {Load(&sums.red_green[pixel]), Load(&sums.blue_alpha[pixel])};
    if (!All(((next.red_green ^ last.red_green) | (next.blue_alpha ^ last.blue_alpha)) ==
             Splat(0))) {
      resolved = Resolve(next.red_green, next.blue_alpha, background);
      last = next;
    }
    Store(resolved, reinterpret_cast<int32_t*>(&out[pixel]));
  });
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

bool ShadeTile(const ShadeFrame& frame, Tile& tile, Layers& layers, ShadeScratch& scratch,
               PixelSums& sums) {
  FragmentList& list = scratch.fragments.others;
  bool any = false;
  const auto add_run = [&](const Surface& surface, const Run& run, const int32_t* tags) {
    RASTERD_DISPATCH(AddRun)({frame, tile, scratch.planes, surface, run}, tags, sums);
  };
  const auto add_listed = [&] {
    any |= list.count > 0;
    scratch.runs.ForEachRun(tile, scratch.planes, list, std::cref(add_run));
    list.count = 0;
  };
  const auto clear_sums = [&] {
    const int pixels = kTileBlocks * tile.layout->BlockPixels();
    std::fill_n(sums.red_green.begin(), pixels, 0);
    std::fill_n(sums.blue_alpha.begin(), pixels, 0);
  };

  if (layers.HasBlended()) {
    scratch.planes.SetUp(frame, tile, scratch.seen.From(tile, kEmptySlot + 1),
                         ShadingVaryings(frame));
    clear_sums();
    layers.ListWeightedFragments(frame, tile, scratch, std::cref(add_listed));
    return any;
  }
  FindFragments(tile, scratch.fragments);
  scratch.planes.SetUp(frame, tile, scratch.seen.Find(tile, scratch.fragments),
                       ShadingVaryings(frame));
  if (scratch.planes.Surfaces().size() == 1 && !ShadesEachSample(tile)) {
    any = RASTERD_DISPATCH(ShadeFirstFragments)(frame, tile, scratch, sums);
  } else {
    clear_sums();
    ListFirstFragments(tile, scratch.fragments);
  }
  add_listed();
  return any;
}

void ResolveTile(const Tile& tile, const PixelSums& sums, Color background,
                 TilePixels<Rgba8>& out) {
  RASTERD_DISPATCH(ResolveTile)(tile, sums, background, out);
}

void ResolveRun(const RunColors& colors, int count, Color background, Rgba8* out) {
  RASTERD_DISPATCH(ResolveRun)(colors, count, background, out);
}

Rgba8 ResolveEmpty(Color background) { return RASTERD_DISPATCH(ResolveEmpty)(background); }

}  // namespace rasterd
#endif
