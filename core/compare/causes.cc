#include "core/compare/causes.h"

#include <cmath>
#include <optional>

#include "core/base/parallel.h"
#include "core/compare/submit.h"
#include "core/raster/edge.h"
#include "core/raster/transform.h"

namespace rasterd {
namespace {

// Whether snapping and the fill rule alone leave a sample outside a triangle.
bool Misses(const DrawList& list, const Viewport& viewport, uint32_t id, int x, int y, int sample) {
  Primitive triangle{};
  const std::array<Vec4f, 3> clip = ClipCorners(list, viewport, id);
  for (int k = 0; k < 3; ++k) {
    const float reach = viewport.guard * clip[k].w;
    if (!(std::abs(clip[k].x) < reach && std::abs(clip[k].y) < reach)) return false;
    triangle.corners[k] = Project(viewport, clip[k]);
  }
  const auto& [a, b, c] = triangle.corners;
  triangle.area = static_cast<float>(TwiceArea(a, b, c));
  const SamplePoint point = viewport.layout->points[sample];
  const auto excludes = [&](const Edge& edge) {
    return edge.At(x * kSubpixels + point.x * kSixteenths, y * kSubpixels + point.y * kSixteenths) <
           -edge.bias;
  };
  return triangle.area == 0 ||
         std::ranges::any_of(EdgesOf(triangle, viewport.pipeline.fill_rule), excludes);
}

// For sides that sample at the same places.
std::optional<Cause> CompareSamples(const DrawList& list, const DrawnSide& ours,
                                    const DrawnSide& theirs, int x, int y) {
  std::optional<Cause> cause;
  for (int sample = 0; sample < ours.ids.layout.count; ++sample) {
    const uint32_t our_id = ours.ids.At(x, y, sample);
    const uint32_t their_id = theirs.ids.At(x, y, sample);
    if (our_id == their_id) continue;
    if (our_id == 0 || their_id == 0 || Misses(list, ours.viewport, their_id, x, y, sample) ||
        Misses(list, theirs.viewport, our_id, x, y, sample)) {
      return Cause::kCoverage;
    }
    cause = Cause::kVisibility;
  }
  return cause;
}

// For sides that do not: on an edge, the samples' places are the cause.
std::optional<Cause> ComparePixels(const DrawnSide& ours, const DrawnSide& theirs, int x, int y) {
  for (const SampleImage<uint32_t>* ids : {&ours.ids, &theirs.ids}) {
    for (int sample = 1; sample < ids->layout.count; ++sample) {
      if (ids->At(x, y, sample) != ids->At(x, y, 0)) return Cause::kCoverage;
    }
  }
  const uint32_t our_id = ours.ids.At(x, y, 0);
  const uint32_t their_id = theirs.ids.At(x, y, 0);
  if (our_id == their_id) return std::nullopt;
  return our_id == 0 || their_id == 0 ? Cause::kCoverage : Cause::kVisibility;
}

}  // namespace

void FindCauses(const DrawList& list, const DrawnSide& ours, const DrawnSide& theirs,
                const Image<Rgba8>& refiltered, Image<Cause>& causes) {
  const Box& window = ours.ids.window;
  const bool same_places = &ours.ids.layout == &theirs.ids.layout;
  ParallelFor(window.Height(), [&](size_t row) {
    const int y = window.top + static_cast<int>(row);
    for (int x = window.left; x <= window.right; ++x) {
      if (ours.colors.At(x, y) == theirs.colors.At(x, y)) continue;
      const std::optional<Cause> of_triangles = same_places
                                                    ? CompareSamples(list, ours, theirs, x, y)
                                                    : ComparePixels(ours, theirs, x, y);
      const int by_weights = Distance(ours.colors.At(x, y), refiltered.At(x, y));
      const int by_filter = Distance(refiltered.At(x, y), theirs.colors.At(x, y));
      causes.At(x, y) =
          of_triangles.value_or(by_weights > by_filter ? Cause::kInterpolation : Cause::kFiltering);
    }
  });
}

}  // namespace rasterd
