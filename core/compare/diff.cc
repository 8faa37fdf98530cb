#include "core/compare/diff.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/base/error.h"
#include "core/compare/passes.h"
#include "core/inspect/pictures/palette.h"

namespace rasterd {
namespace {

void PaintDiff(Drawing& drawing) {
  constexpr Rgba8 kBlack = {0, 0, 0, 255};
  constexpr Rgba8 kBluishGreen = {0, 158, 115, 255};
  constexpr std::array kColors = {kVermilion, kYellow, kSkyBlue, kBluishGreen};
  // Drivers round in their own ways all over a surface, which would drown the rest.
  constexpr int kRounding = 2;
  const auto& causes = drawing.values.Get<Causes>();
  Frame& frame = drawing.frame;
  DiffCounts counts = {.renderer = causes.renderer};
  for (int y = 0; y < frame.height; ++y) {
    ThrowIfStopped();
    const Rgba8* ours = frame.color.Row(y);
    const Rgba8* theirs = frame.gpu.Row(y);
    Rgba8* diff = frame.diff.Row(y);
    for (int x = 0; x < frame.width; ++x) {
      diff[x] = kBlack;
      if (ours[x] == theirs[x]) continue;
      const int distance = Distance(ours[x], theirs[x]);
      const auto cause = static_cast<size_t>(causes.by_pixel.At(x, y));
      ++counts.pixels;
      ++counts.by_cause[cause];
      counts.max = std::max(counts.max, distance);
      diff[x] = Mix(kBlack, kColors[cause], distance > kRounding ? 255 : 96);
    }
  }
  frame.findings.Make<DiffCounts>(std::move(counts));
}

}  // namespace

int Distance(Rgba8 a, Rgba8 b) {
  return std::max(
      {std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b), std::abs(a.a - b.a)});
}

Pass DiffPass() {
  return {.stage = "gpu",
          .reads = {Channel::kColor, Channel::kGpu, ResourceOf<Causes>()},
          .writes = {Channel::kDiff},
          .run = PaintDiff};
}

}  // namespace rasterd
