#include "proto/report/frame_warnings.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/frame/lens/through_lens.h"
#include "proto/report/darkness.h"

namespace rasterd {
namespace {

bool IsBlended(const Item& item) { return item.material->alpha_mode == AlphaMode::kBlend; }

std::string WhyNothingCounts(const Scene& scene, const Frame& frame) {
  const std::string_view cause =
      frame.findings.Find<MissedByLens>() != nullptr
          ? "the scene lies just outside the picture, or is too small"
          : "what the camera points at is too small, edge on or wholly transparent";
  // Colour shows a blended surface at any alpha.
  if (!frame.color.IsEmpty() || std::ranges::none_of(scene.items, IsBlended))
    return std::string(cause);
  return fmt::format(
      "a blended surface counts in depth, ids and masks only if its alpha reaches "
      "surface_alpha, which is {:.3g}. Lower that, unless {}",
      scene.surface_alpha, cause);
}

std::string WhyNothingShows(const Scene& scene, const Frame& frame) {
  const GeometryStats& stats = frame.stats;
  if (stats.triangles + stats.lines + stats.points == 0) return "the scene has no geometry";
  if (stats.kept == 0 && stats.culled > 0) {
    return R"(its triangles face away. Set pipeline.cull to "none" to draw them)";
  }
  if (stats.kept + stats.no_sample > 0) return WhyNothingCounts(scene, frame);
  if (stats.clipped == 0 && stats.non_finite > 0) return "the vertices are not finite";
  return "check where the camera points, and its near and far";
}

Warning NothingInView(const Scene& scene, const Frame& frame, const ViewRecord& view) {
  const std::string where = view.name.empty() ? "" : " " + view.name;
  return {"nothing_in_view",
          fmt::format("Nothing is in view{}: {}.", where, WhyNothingShows(scene, frame))};
}

}  // namespace

void WarnOfFrame(const SceneSpec& spec, const Scene& scene, const Frame& frame, ViewRecord& view,
                 Warnings& warnings) {
  if (!frame.anything_drawn) {
    view.nothing_in_view = NothingInView(scene, frame, view);
    warnings.Add(*view.nothing_in_view);
    return;
  }
  if (const auto darkness = DarknessWarning(spec, scene, frame.color)) warnings.Add(*darkness);
  // In a cloud they are usual, and mark where a scanner saw nothing.
  if (frame.stats.non_finite > 0 && frame.stats.points == 0) {
    warnings.Add(
        {"non_finite", "Faces or lines whose vertices are not finite numbers are left out."});
  }
}

}  // namespace rasterd
