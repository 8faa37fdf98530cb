#include "core/output/renderer.h"

#include <atomic>
#include <utility>

#include "core/base/stopwatch.h"
#include "core/compare/comparison.h"
#include "core/frame/color_pass.h"
#include "core/frame/data_buffers.h"
#include "core/frame/dither.h"
#include "core/frame/look_passes.h"
#include "core/frame/tile_workers.h"
#include "core/inspect/stages/edges.h"
#include "core/inspect/stages/recorder.h"
#include "core/raster/geometry.h"
#include "core/raster/tile_pixels.h"
#include "core/shade/resolve.h"

namespace rasterd {
namespace {

// The shading space of the data buffers.
Mat4 ToCameraAxes(const View& view) {
  return (view.opencv_axes ? Scaling({1, -1, -1}) : Mat4()) * view.view;
}

float DepthSign(const View& view) { return view.opencv_axes ? 1 : -1; }

}  // namespace

struct Renderer::State {
  State(const Scene& drawn_scene, const Pipeline& drawn_pipeline, const GpuOptions& gpu_options)
      : scene(drawn_scene),
        pipeline(drawn_pipeline),
        gpu(gpu_options),
        drawables(scene.items, pipeline),
        look(scene, pipeline, drawables, geometry, tiles) {}

  [[nodiscard]] ShadeFrame MakePass(const Viewport& viewport, const Mat4& from_world) const {
    return MakeShadeFrame(scene, drawables, viewport, from_world);
  }

  const Scene& scene;
  const Pipeline pipeline;
  const GpuOptions gpu;
  const Drawables drawables;
  Geometry geometry;
  TilePass tiles;
  LookPasses look;
  Frame frame;
};

Renderer::Renderer(const Scene& scene, const Pipeline& pipeline, const GpuOptions& gpu)
    : state_(std::make_unique<State>(scene, pipeline, gpu)) {}

Renderer::~Renderer() = default;

const Frame& Renderer::Draw(const View& view, Channels channels) {
  State& state = *state_;
  Frame& frame = state.frame;
  frame.times.clear();
  auto end_stage = [&frame, watch = Stopwatch()](std::string_view stage) mutable {
    frame.times.push_back({stage, std::exchange(watch, {}).Milliseconds()});
  };
  const bool wants_color = Has(channels, Channel::kColor);
  const bool wants_edges = wants_color && state.pipeline.wireframe;
  if (wants_edges) channels |= VisibleEdgeChannels();
  const bool wants_data = (channels & DataChannels()).any();
  frame.width = view.width;
  frame.height = view.height;
  frame.color.Resize(wants_color ? view.width : 0, wants_color ? view.height : 0);
  ResizeDataBuffers(channels, frame);

  const Viewport viewport(view, state.pipeline);
  ShadeFrame color_pass = state.MakePass(viewport, Translation(-EyeOf(view)));
  color_pass.lights = LightsOf(state.scene, view, color_pass.from_world);
  if (wants_color) state.look.Prepare(view, color_pass, frame.color);
  if (color_pass.pbr != nullptr) end_stage("effects");

  GeometryOptions options = PrepareStages(channels, viewport, frame);
  options.pixel_centres |= wants_data;
  const Bins& bins = state.geometry.Run(state.drawables.list, viewport, options);
  frame.stats = bins.Stats();
  end_stage("geometry");

  const ShadeFrame data_pass = state.MakePass(viewport, ToCameraAxes(view));
  const Color background = state.look.ResolveBackground();
  const Rgba8 empty = ResolveEmpty(background);
  std::atomic<bool> anything_drawn = false;
  const auto draw = [&](TileWorker& worker) {
    bool any = wants_color && DrawColor(color_pass, background, worker, frame.color);
    if (wants_data) {
      DrawCentres(data_pass, wants_color, worker);
      any |= FillDataBuffers(data_pass, DepthSign(view), worker, frame);
    }
    if (any && !anything_drawn) anything_drawn = true;
  };
  state.tiles.Run(viewport, bins, draw, [&](const Box& pixels) {
    if (wants_color) FillBox(pixels, empty, frame.color);
    ClearDataBuffers(pixels, frame);
  });
  const bool any_binned = RecordStages(data_pass, bins, state.tiles, frame);
  frame.anything_drawn = wants_color || wants_data ? anything_drawn.load() : any_binned;
  const auto finish_color = [&] {
    state.look.Finish(frame.color);
    if (wants_edges) DrawVisibleEdges(data_pass, bins, state.tiles, frame);
    if (state.pipeline.dither) DitherTo15Bits(frame.color);
  };
  const bool compares = state.gpu.driver != nullptr && Has(channels, Channel::kGpu);
  const bool uses_gpu = compares || (wants_color && state.gpu.rasterizer == GpuRasterizer::kShader);
  if (wants_color && !uses_gpu) finish_color();
  end_stage("tiles");
  if (!uses_gpu) return frame;

  const Image<Cause> causes =
      DrawOnGpu(state.gpu, {view, color_pass, bins, background}, compares, frame);
  finish_color();
  if (compares) {
    std::swap(frame.color, frame.gpu);
    finish_color();
    std::swap(frame.color, frame.gpu);
    frame.diff = PaintDiff(frame.color, frame.gpu, causes, frame.diff_counts);
  }
  end_stage("gpu");
  return frame;
}

Explanation Renderer::Explain(const View& view, int x, int y) {
  CheckPixel(view, x, y);
  const Rgba8 color = Draw(view, Only(Channel::kColor)).color.At(x, y);
  const Viewport viewport(view, state_->pipeline);
  const Bins& bins =
      state_->geometry.Run(state_->drawables.list, viewport,
                           {.pixel_centres = true, .keep_dropped = true, .keep_hidden = true});
  Explanation explanation =
      ExplainPixel(state_->MakePass(viewport, ToCameraAxes(view)), DepthSign(view), bins, x, y);
  explanation.color = color;
  return explanation;
}

}  // namespace rasterd
