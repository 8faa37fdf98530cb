#include "proto/render.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/stopwatch.h"
#include "core/output/renderer.h"
#include "proto/load/gpu_setup.h"
#include "proto/load/views.h"
#include "proto/report/darkness.h"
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

// It takes its arguments, so that 100,000 views are held once.
std::vector<ViewRecord> RecordsOf(std::vector<std::string> names, std::vector<Camera> cameras) {
  std::vector<ViewRecord> records(names.size());
  for (size_t i = 0; i < records.size(); ++i) {
    records[i].name = std::move(names[i]);
    records[i].camera = std::move(cameras[i]);
  }
  return records;
}

}  // namespace

Manifest Render(const Request& request, const Source& source, const OutputSink& sink,
                GpuDriver* gpu) {
  const SceneSpec& spec = request.Spec();
  const Stopwatch loading;
  const std::optional<GpuLimits> limits = LimitsOfDriver(request, gpu);
  const Assets assets = LoadAssets(spec, source);
  const PosedScene posed = PoseScene(spec, assets, limits);
  Views views = ResolveViews(spec, posed);
  Renderer renderer =
      limits ? Renderer(posed.scene, ComparedPipeline(spec, *limits), GpuOptionsOf(spec, *gpu))
             : Renderer(posed.scene, spec.pipeline);

  Manifest manifest = {.warnings = views.warnings, .load_ms = loading.Milliseconds()};
  manifest.plates = posed.plates;
  manifest.framing = std::move(views.left_out);
  const auto farthest = [&] { return FarthestDepth(spec, posed, views); };
  if (spec.HasOutput("depth.png")) {
    manifest.depth_scale = spec.depth_scale ? *spec.depth_scale : FittingDepthScale(farthest());
  }
  manifest.views = RecordsOf(spec.ViewNames(), std::move(views.cameras));
  manifest.outputs.reserve(views.list.size() * spec.outputs.size());

  for (size_t index = 0; index < views.list.size(); ++index) {
    ViewRecord& view = manifest.views[index];
    const Frame& frame = renderer.Draw(views.list[index], spec.NeededChannels());
    view.stats = frame.stats;
    if (const auto* diff = frame.findings.Find<DiffCounts>()) {
      view.diff = std::make_shared<DiffCounts>(*diff);
    }
    if (!frame.anything_drawn) view.nothing_in_view = NothingInView(view);
    const std::optional<Warning> blank = frame.anything_drawn
                                             ? DarknessWarning(spec, posed.scene, frame.color)
                                             : view.nothing_in_view;
    if (blank) manifest.warnings.Add(*blank);
    // In a cloud they are usual, and mark where a scanner saw nothing.
    if (frame.anything_drawn && frame.stats.non_finite > 0 && frame.stats.points == 0) {
      manifest.warnings.Add(
          {"non_finite", "Faces or lines whose vertices are not finite numbers are left out."});
    }
    if (spec.strict) RefuseWarnings(manifest.warnings);
    if (manifest.depth_scale) {
      CheckDepthScale(frame.depth, *manifest.depth_scale, farthest);
    }

    const Stopwatch encoding;
    std::vector<Bytes> files =
        Encode(spec, view.name,
               {frame, views.list[index], posed.scene, manifest.depth_scale.value_or(1)}, manifest);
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
