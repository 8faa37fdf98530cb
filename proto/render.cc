#include "proto/render.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/stopwatch.h"
#include "proto/report/depth_scale.h"
#include "proto/scene_spec.h"
#include "proto/sha256.h"

namespace rasterd {
namespace {

std::string_view WhyNothingShows(const GeometryStats& stats) {
  if (stats.triangles + stats.lines + stats.points == 0) return "the scene has no geometry";
  if (stats.kept == 0 && stats.culled > 0) {
    return R"(its triangles face away. Set pipeline.cull to "none" to draw them)";
  }
  if (stats.kept + stats.no_sample > 0) {
    return "what the camera points at is too small, edge on or wholly transparent";
  }
  if (stats.clipped == 0 && stats.non_finite > 0) return "the vertices are not finite";
  return "check where the camera points, and its near and far";
}

Warning NothingInView(const ViewRecord& view) {
  const std::string where = view.name.empty() ? "" : " " + view.name;
  return {"nothing_in_view",
          fmt::format("Nothing is in view{}: {}.", where, WhyNothingShows(view.stats))};
}

// Encodes and hashes the outputs in parallel, and adds their records to the manifest.
std::vector<Bytes> Encode(const SceneSpec& spec, const std::string& view,
                          const EncodeContext& context, Manifest& manifest) {
  const size_t first = manifest.outputs.size();
  manifest.outputs.resize(first + spec.outputs.size());
  std::vector<Bytes> files(spec.outputs.size());
  ParallelFor(files.size(), [&](size_t i) {
    files[i] = spec.outputs[i]->encode(context);
    manifest.outputs[first + i] = {OutputName(view, *spec.outputs[i]), files[i].size(),
                                   Sha256Hex(files[i])};
  });
  return files;
}

}  // namespace

Manifest Render(const Request& request, const Source& source, const OutputSink& sink,
                GpuDriver* gpu) {
  const SceneSpec& spec = request.Spec();
  const Stopwatch loading;
  PreparedScene scene(request, source, gpu);
  Manifest manifest = {.warnings = scene.LoadWarnings(),
                       .views = scene.TakeViewRecords(),
                       .load_ms = loading.Milliseconds()};
  if (spec.HasOutput("depth.png")) {
    manifest.depth_scale =
        spec.depth_scale ? *spec.depth_scale : FittingDepthScale(scene.Farthest());
  }
  manifest.outputs.reserve(manifest.views.size() * spec.outputs.size());

  for (size_t index = 0; index < manifest.views.size(); ++index) {
    ViewRecord& view = manifest.views[index];
    const Frame& frame = scene.DrawView(index);
    view.stats = frame.stats;
    if (const auto* diff = frame.findings.Find<DiffCounts>()) {
      view.diff = std::make_shared<DiffCounts>(*diff);
    }
    if (!frame.anything_drawn) view.nothing_in_view = NothingInView(view);
    const std::optional<Warning> blank =
        frame.anything_drawn ? scene.WarnOfDarkness(frame) : view.nothing_in_view;
    if (blank) manifest.warnings.Add(*blank);
    if (spec.strict) RefuseWarnings(manifest.warnings);
    if (manifest.depth_scale) {
      CheckDepthScale(frame.depth, *manifest.depth_scale, [&] { return scene.Farthest(); });
    }

    const Stopwatch encoding;
    std::vector<Bytes> files = Encode(
        spec, view.name,
        {frame, scene.ViewAt(index), scene.Posed(), manifest.depth_scale.value_or(1)}, manifest);
    view.times = frame.times;
    view.encode_ms = encoding.Milliseconds();
    ThrowIfStopped();
    for (size_t i = 0; i < files.size(); ++i) {
      sink(manifest.outputs[index * files.size() + i].name, std::move(files[i]));
    }
  }
  return manifest;
}

}  // namespace rasterd
