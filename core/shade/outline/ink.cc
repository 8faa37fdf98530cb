#include "core/shade/outline/ink.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/raster/box.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/outline/ink.cc"
#include <hwy/foreach_target.h>

#include "core/shade/effects/pixels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

void PaintInkRow(const uint8_t* coverage, Color color, int width, Rgba8* row) {
  static constexpr std::array<uint8_t, 16> kNoInk = {};
  constexpr int kRun = kNoInk.size();
  for (int x = 0; x < width; x += kRun) {
    const int count = std::min(kRun, width - x);
    if (count == kRun && std::memcmp(coverage + x, kNoInk.data(), kRun) == 0) continue;
    std::array<float, kRun> codes{};
    std::copy_n(coverage + x, count, codes.begin());
    ChangePixels(row + x, count, [&](Ints pixels, int i) HWY_ATTR {
      const Floats covered = hn::LoadU(kF, &codes[i]) / Splat(255.0F) * Splat(color.a);
      const Floats under = AlphaOf(pixels);
      const Ints inked = LayOver(Splat(Vec3f{color.r, color.g, color.b}), covered,
                                 DecodeSrgb(pixels) * under, under);
      return hn::IfThenElse(hn::RebindMask(kI, covered > Splat(0.0F)), inked, pixels);
    });
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void Ink::Start(int width, int height, float radius, bool antialias) {
  coverage_.Resize(width, height);
  ParallelFor(height, [&](size_t y) { std::fill_n(coverage_.Row(static_cast<int>(y)), width, 0); });
  radius_ = antialias ? radius : std::max(radius, 0.5F);
  antialias_ = antialias;
}

void Ink::Add(const Dash& dash) {
  constexpr float kLongWork = 16;
  if (radius_ > kLongWork) ThrowIfStopped();
  const auto [middle, half] = dash;
  const float reach = radius_ + 0.5F;
  const float most = std::min(1.0F, 2 * radius_);
  const float per_length = 1 / std::max(half.x * half.x + half.y * half.y, 1e-9F);
  const auto pixel = [](float place) { return static_cast<int>(std::floor(place)); };
  const Vec2f extent = {radius_ + std::abs(half.x), radius_ + std::abs(half.y)};
  const Box box = Box{pixel(middle.x - extent.x), pixel(middle.y - extent.y),
                      pixel(middle.x + extent.x), pixel(middle.y + extent.y)}
                      .Within({0, 0, coverage_.width - 1, coverage_.height - 1});
  for (int y = box.top; y <= box.bottom; ++y) {
    uint8_t* row = coverage_.Row(y);
    for (int x = box.left; x <= box.right; ++x) {
      const std::atomic_ref stored(row[x]);
      uint8_t before = stored.load(std::memory_order_relaxed);
      if (before == UINT8_MAX) continue;
      const Vec2f to = {static_cast<float>(x) + 0.5F - middle.x,
                        static_cast<float>(y) + 0.5F - middle.y};
      const float along = std::clamp((to.x * half.x + to.y * half.y) * per_length, -1.0F, 1.0F);
      const Vec2f off = {to.x - half.x * along, to.y - half.y * along};
      const float share = std::clamp(reach - std::sqrt(off.x * off.x + off.y * off.y), 0.0F, most);
      const auto code = static_cast<uint8_t>(antialias_ ? share * 255 : share >= 0.5F ? 255 : 0);
      while (before < code &&
             !stored.compare_exchange_weak(before, code, std::memory_order_relaxed)) {
      }
    }
  }
}

void Ink::Paint(Color color, Image<Rgba8>& image) const {
  ParallelFor(image.height, [&](size_t row) {
    const auto y = static_cast<int>(row);
    RASTERD_DISPATCH(PaintInkRow)(coverage_.Row(y), color, image.width, image.Row(y));
  });
}

}  // namespace rasterd
#endif
