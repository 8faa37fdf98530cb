#include "core/trace/develop.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/shade/resolve.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/trace/develop.cc"
#include <hwy/foreach_target.h>

#include "core/shade/pbr/tone_map-inl.h"
#include "core/trace/band-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

// `clear` is empty without glass.
void FindColors(const TracedView& view, Color background, const LightBand& band,
                const BandPlanes& clear, size_t first, int count, RunColors& out) {
  // The tones are those of the lit part alone, so that a bright outline stays smooth.
  for (int i = 0; i < count; i += kLanes) {
    const Floats per_share = Splat(1.0F) / AtLeast(Load(band.lit, first + i), 1e-9F);
    Store(Load(band.emitted, first + i) * per_share, out.rgb, i);
  }
  MapTones({.tone_map = view.frame.scene.look.tone_map}, count, out.rgb);
  for (int i = 0; i < count; i += kLanes) {
    Floats3 color = Load(out.rgb, i) * Load(band.lit, first + i) + Load(band.unlit, first + i);
    Floats alpha = Load(band.covered, first + i);
    if (!clear[0].IsEmpty()) {
      const Floats3 through = Load(clear, first + i);
      color =
          color + through * Splat(Vec3f{background.r, background.g, background.b} * background.a);
      alpha = hn::Min(
          alpha, hn::Max(alpha - Least(through) * Splat(view.page * view.open), Largest(color)));
    }
    Store(color, out.rgb, i);
    Store(alpha, &out.alpha[i]);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void Develop(const TracedView& view, Color background, Denoiser& denoiser, LightBand& band,
             Image<Rgba8>& image) {
  denoiser.Prepare(band);
  BandPlanes clear;
  for (const NoisyLight& noisy : band.noisy) {
    if (noisy.variance.IsEmpty()) continue;
    const bool is_clear = &noisy == &band.noisy[static_cast<size_t>(Noisy::kClear)];
    if (is_clear) clear.fill(BandPlane(band.lit.width, band.lit.height, 0));
    denoiser.AddFiltered(band, noisy, is_clear ? clear : band.emitted);
  }
  ParallelFor(std::min(band.rows, image.height - band.top), [&](size_t row) {
    const int y = band.top + static_cast<int>(row);
    for (int x = 0; x < image.width; x += kRunLength) {
      const int count = std::min(kRunLength, image.width - x);
      RunColors colors;
      RASTERD_DISPATCH(FindColors)
      (view, background, band, clear, band.PlaceOf(x, y), count, colors);
      ResolveRun(colors, count, background, &image.At(x, y));
    }
  });
}

}  // namespace rasterd
#endif
