#include <algorithm>
#include <utility>

#include "core/compare/causes.h"
#include "core/compare/light_samples.h"
#include "core/compare/passes.h"
#include "core/compare/submit.h"
#include "core/compare/window_tiles.h"
#include "core/frame/passes/lighting.h"
#include "core/image/map_pixels.h"

namespace rasterd {
namespace {

// Our side of a view, whose tiles have been resolved over `background`.
struct DrawnView {
  const ShadeFrame& pass;
  const Bins& bins;
  Color background;
};

// Each starts at a corner of the largest tiles.
std::vector<Box> Windows(const Viewport& viewport, const GpuLimits& limits) {
  constexpr int kTileSide = kTileBlockSide * kMaxBlockSide;
  const auto fitted = [&](int side) {
    return std::min({side, limits.viewport_side, limits.target_side}) / kTileSide * kTileSide;
  };
  const int width = fitted(2048);
  const int height = fitted(kMostPassPixels / std::min(width, viewport.width));
  std::vector<Box> windows;
  for (int top = 0; top < viewport.height; top += height) {
    for (int left = 0; left < viewport.width; left += width) {
      windows.push_back(
          Box{left, top, left + width - 1, top + height - 1}.Within(viewport.Pixels()));
    }
  }
  return windows;
}

SampleImage<uint32_t> IdsOf(const SampleImage<GpuSample>& samples) {
  SampleImage<uint32_t> ids(samples.window, samples.layout);
  std::ranges::transform(samples.values, ids.values.begin(), &GpuSample::Id);
  return ids;
}

// Samples do not outlive their tile, so the tiles are drawn again.
SampleImage<uint32_t> DrawIds(const DrawnView& ours, const Box& window) {
  SampleImage<uint32_t> ids(window, *ours.pass.viewport.layout);
  ForEachTileIn<TileWorker>(ours.pass, window, [&](TileWorker& worker, int index) {
    Tile& tile = worker.tile;
    tile.Load(ours.pass.viewport, ours.bins, index);
    DrawNearest(ours.pass, worker);
    ForEachSample(tile.pixels, ids.layout, [&](int x, int y, int sample) {
      const Slot slot = tile.slots[PlaceInTile(tile, x, y, sample)];
      ids.At(x, y, sample) = slot == kEmptySlot ? 0 : tile.primitives[slot]->id;
    });
  });
  return ids;
}

SampleImage<uint32_t> DrawWithShader(Submitter& submitter, const DrawnView& ours, const Box& window,
                                     Image<Rgba8>& image) {
  const auto samples = submitter.Draw(GpuRasterizer::kShader, ours.pass.viewport, window);
  LightSamples(ours.pass, samples, Texels::kOfSamples, ours.background, image);
  return IdsOf(samples);
}

// The same pass with other switches.
ShadeFrame Through(const Viewport& viewport, const ShadeFrame& pass) {
  return {pass.scene,   pass.list,          pass.surfaces, viewport, pass.from_world,
          pass.forward, pass.surface_alpha, pass.lights,   pass.pbr};
}

void DrawOnGpu(const GpuOptions& options, Drawing& drawing) {
  const auto& lighting = drawing.values.Get<Lighting>();
  const DrawnView ours = {lighting.shading, drawing.values.Get<Bins>(), lighting.behind_tiles};
  Frame& frame = drawing.frame;
  const std::unique_ptr<GpuSession> session = options.driver->Open();
  Submitter submitter(*session, ours.pass.list.items);
  const Viewport& our_viewport = ours.pass.viewport;
  const std::vector<Box> windows = Windows(our_viewport, session->Limits());
  if (frame.gpu.IsEmpty()) {
    for (const Box& window : windows) DrawWithShader(submitter, ours, window, frame.color);
    return;
  }

  const Viewport their_viewport(drawing.view, options.pipeline);
  Viewport with_our_filter = their_viewport;
  with_our_filter.pipeline.filter = our_viewport.pipeline.filter;
  const bool textured = std::ranges::any_of(
      ours.pass.list.items, [](const Item& item) { return HasTexture(*item.material); });
  Image<Rgba8> refiltered(textured ? frame.width : 0, frame.height);
  Image<Cause> causes =
      MakeImage(frame.width, frame.height, [](int, int) { return Cause::kCoverage; });
  for (const Box& window : windows) {
    const SampleImage<uint32_t> our_ids = options.rasterizer == GpuRasterizer::kShader
                                              ? DrawWithShader(submitter, ours, window, frame.color)
                                              : DrawIds(ours, window);
    const auto samples = submitter.Draw(GpuRasterizer::kHardware, their_viewport, window);
    LightSamples(Through(their_viewport, ours.pass), samples, Texels::kOfSamples, ours.background,
                 frame.gpu);
    if (textured) {
      LightSamples(Through(with_our_filter, ours.pass), samples, Texels::kOurs, ours.background,
                   refiltered);
    }
    FindCauses(ours.pass.list, {our_viewport, our_ids, frame.color},
               {their_viewport, IdsOf(samples), frame.gpu}, textured ? refiltered : frame.gpu,
               causes);
  }
  drawing.values.Make<Causes>(Causes{std::move(causes), session->Limits().renderer.data()});
}

}  // namespace

Pass DriverPass(const GpuOptions& options) {
  Pass pass = {.stage = "gpu",
               .reads = {ResourceOf<Bins>(), ResourceOf<Lighting>(), Channel::kColor},
               .writes = {Channel::kGpu, ResourceOf<Causes>()},
               .run = [options](Drawing& drawing) { DrawOnGpu(options, drawing); }};
  if (options.rasterizer == GpuRasterizer::kShader) pass.writes.emplace_back(Channel::kColor);
  return pass;
}

}  // namespace rasterd
