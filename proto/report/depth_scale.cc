#include "proto/report/depth_scale.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"

namespace rasterd {
namespace {

constexpr double kMostSteps = 65535;

}  // namespace

double FittingDepthScale(double farthest) {
  // The depth buffer's floats may come out a little beyond the geometry.
  const double least = std::min(farthest, 1e300) * 1.001 / kMostSteps;
  if (least < 1e-300) return 1;
  // Powers of ten are exact only from 1 up, so small scales divide.
  double multiplier = 1;
  double divisor = 1;
  while (least * divisor < 10) divisor *= 10;
  while (least / multiplier >= 100) multiplier *= 10;
  return std::ceil(least * divisor / multiplier) * multiplier / divisor;
}

void CheckDepthScale(const Image<float>& depth, double scale,
                     const std::function<double()>& farthest) {
  const double limit = scale * (kMostSteps + 0.5);
  if (std::ranges::none_of(depth.pixels, [&](float value) { return value >= limit; })) return;
  const float deepest = *std::ranges::max_element(depth.pixels);
  const double fitting = FittingDepthScale(std::max<double>(farthest(), deepest));
  throw Error(ErrorKind::kInvalid, "depth_overflow",
              fmt::format("With a depth_scale of {}, depth.png holds depths up to {:g}, and the "
                          "picture reaches {:g}. Use a depth_scale of {} or more, or depth.npy.",
                          scale, scale * kMostSteps, deepest, fitting),
              "/depth_scale");
}

}  // namespace rasterd
