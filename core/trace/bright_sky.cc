#include "core/trace/bright_sky.h"

#include <algorithm>
#include <numbers>

#include "core/math/portable.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/trace/bright_sky.cc"
#include <hwy/foreach_target.h>

#include "core/shade/pbr/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

// From a number of turns in `x` and a height in `y`, in the environment's axes.
void TurnIntoDirections(const Environment& environment, int count, Lanes3& places) {
  const auto& [right, up, front] = environment.axes;
  for (int i = 0; i < count; i += kLanes) {
    const Floats height = Load(&places.y[i]);
    const Floats radius = hn::Neg(hn::Sqrt(Saturate(OneMinus(height * height))));
    const Circle rim = CircleAt(Load(&places.x[i]));
    Store(Splat(right) * (rim.x * radius) + Splat(up) * height + Splat(front) * (rim.y * radius),
          places, i);
  }
}

void LookUpCells(const Image<float>& cells, const Environment& environment,
                 const Lanes3& directions, int count, Lanes<float>& out) {
  const auto cell = [](Floats place, int side) HWY_ATTR {
    return RoundToInts(
        hn::Floor(Clamp(place * Splat(static_cast<float>(side)), 0, static_cast<float>(side - 1))));
  };
  for (int i = 0; i < count; i += kLanes) {
    const auto [u, v] = PlaceInPanorama(Times(environment.axes, Load(directions, i)));
    const Ints index = cell(v, cells.height) * Splat(cells.width) + cell(u, cells.width);
    Store(hn::GatherIndex(kF, cells.pixels.data(), index), &out[i]);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {
namespace {

Image<float> BrightnessOf(const Environment& environment, int width) {
  Image<float> cells(width, width / 2);
  Lanes<float> blur{};
  blur.fill(kSkyBlur);
  Lanes3 directions{};
  Lanes3 radiance{};
  for (int y = 0; y < cells.height; ++y) {
    directions.y.fill(static_cast<float>(CosDegrees(180 * (y + 0.5) / cells.height)));
    for (int x = 0; x < width; ++x)
      directions.x[x] = (static_cast<float>(x) + 0.5F) / static_cast<float>(width);
    RASTERD_DISPATCH(TurnIntoDirections)(environment, width, directions);
    FindRadiance(environment, {0, 0, 0}, directions, blur, width, radiance);
    for (int x = 0; x < width; ++x) cells.At(x, y) = Mean(At(radiance, x));
  }
  return cells;
}

// A lookup blends a texel into its neighbours' cells.
float BrightestAround(const Image<float>& cells, int x, int y) {
  float brightest = 0;
  for (int row = std::max(y - 1, 0); row <= std::min(y + 1, cells.height - 1); ++row) {
    for (int column = x - 1; column <= x + 1; ++column) {
      const float share = (row == y ? 1 : 0.25F) * (column == x ? 1 : 0.25F);
      brightest = std::max(brightest, share * cells.At((column + cells.width) % cells.width, row));
    }
  }
  return brightest;
}

// Finds the share that `place` falls in, and leaves it as the place within that.
int Choose(std::span<const float> sums, float& place) {
  const auto chosen = std::ranges::upper_bound(sums.first(sums.size() - 1), place) - sums.begin();
  const float before = chosen > 0 ? sums[chosen - 1] : 0;
  place = std::clamp((place - before) / std::max(sums[chosen] - before, 1e-30F), 0.01F, 0.99F);
  return static_cast<int>(chosen);
}

}  // namespace

BrightSky::BrightSky(Environment environment) {
  if (environment.kind == EnvironmentKind::kNone) return;
  environment.axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  const Image<float> cells =
      BrightnessOf(environment, environment.map != nullptr ? EnvironmentMap::kWidths[1] : 64);
  const int width = cells.width;
  for (int y = 0; y <= cells.height; ++y)
    cosines_.push_back(static_cast<float>(CosDegrees(180.0 * y / cells.height)));
  const auto solid_angle = [&](int y) {
    return 2 * std::numbers::pi / width * (cosines_[y] - cosines_[y + 1]);
  };
  double power = 0;
  for (int y = 0; y < cells.height; ++y) {
    for (int x = 0; x < width; ++x) power += cells.At(x, y) * solid_angle(y);
  }
  mean_ = static_cast<float>(power / (4 * std::numbers::pi));

  densities_.Resize(width, cells.height);
  sums_in_rows_.Resize(width, cells.height);
  std::vector<double> sums;
  double total = 0;
  for (int y = 0; y < cells.height; ++y) {
    float in_row = 0;
    for (int x = 0; x < width; ++x) {
      densities_.At(x, y) = std::max(0.0F, BrightestAround(cells, x, y) - mean_);
      sums_in_rows_.At(x, y) = in_row += densities_.At(x, y);
    }
    for (int x = 0; x < width && in_row > 0; ++x) sums_in_rows_.At(x, y) /= in_row;
    sums.push_back(total += in_row * solid_angle(y));
  }
  // An even sky needs no rays of its own.
  if (!(total > 0.02 * power && total < 1e30)) return;
  for (const double sum : sums) sums_.push_back(static_cast<float>(sum / total));
  for (float& density : densities_.pixels) density = static_cast<float>(density / total);
}

void BrightSky::Sample(const Environment& environment, const RandomPairs& pairs, int count,
                       Lanes3& directions) const {
  const auto width = static_cast<size_t>(densities_.width);
  for (int i = 0; i < count; ++i) {
    float down = pairs.x[i];
    float across = pairs.y[i];
    const int row = Choose(sums_, down);
    const int column = Choose({sums_in_rows_.Row(row), width}, across);
    directions.x[i] = (static_cast<float>(column) + across) / static_cast<float>(width);
    directions.y[i] = cosines_[row] + (cosines_[row + 1] - cosines_[row]) * down;
  }
  RASTERD_DISPATCH(TurnIntoDirections)(environment, count, directions);
}

void BrightSky::FindDensity(const Environment& environment, const Lanes3& directions, int count,
                            Lanes<float>& out) const {
  if (IsEmpty()) return out.fill(0);
  RASTERD_DISPATCH(LookUpCells)(densities_, environment, directions, count, out);
}

}  // namespace rasterd
#endif
