#include <algorithm>
#include <atomic>
#include <bit>
#include <memory>

#include "core/base/parallel.h"
#include "core/base/work_limits.h"
#include "core/frame/passes/lighting.h"
#include "core/frame/passes/passes.h"
#include "core/trace/develop.h"
#include "core/trace/fragment_tracer.h"

namespace rasterd {
namespace {

// The rays' sums are floats, so their order must not depend on the width of a vector.
void SortFragments(FragmentList& list, std::vector<uint64_t>& keys) {
  keys.resize(list.count);
  for (int i = 0; i < list.count; ++i) {
    keys[i] = static_cast<uint64_t>(list.slots[i]) << 32 |
              std::rotl(static_cast<uint32_t>(list.tags[i]), 16);
  }
  std::ranges::sort(keys);
  for (int i = 0; i < list.count; ++i) {
    list.slots[i] = static_cast<Slot>(keys[i] >> 32);
    list.tags[i] = static_cast<int32_t>(std::rotr(static_cast<uint32_t>(keys[i]), 16));
  }
}

class TileTracer {
 public:
  TileTracer(const TracedView& view, LightBand& band) : tracer_(view, worker_.tile, band) {}

  // Returns whether the tile shows anything.
  bool Trace(const ShadeFrame& shading, const Bins& bins, int index) {
    Tile& tile = worker_.tile;
    ShadeScratch& scratch = worker_.scratch;
    tile.Load(shading.viewport, bins, index);
    if (tile.IsEmpty()) return false;
    DrawOpaque(tile);
    worker_.layers.Draw(shading, Blending::kKeep, tile, scratch);
    bool any = false;
    const auto add_listed = [&] {
      FragmentList& list = scratch.fragments.others;
      any |= list.count > 0;
      SortFragments(list, keys_);
      scratch.runs.ForEachRun(tile, scratch.planes, list,
                              [&](const Surface& surface, const Run& run, const int32_t* tags) {
                                tracer_.Add({shading, tile, scratch.planes, surface, run}, tags);
                              });
      list.count = 0;
    };
    if (worker_.layers.HasBlended()) {
      scratch.planes.SetUp(shading, tile, scratch.seen.From(tile, kEmptySlot + 1),
                           FragmentTracer::kVaryings);
      worker_.layers.ListWeightedFragments(shading, tile, scratch, add_listed);
    } else {
      FindFragments(tile, scratch.fragments);
      scratch.planes.SetUp(shading, tile, scratch.seen.Find(tile, scratch.fragments),
                           FragmentTracer::kVaryings);
      ListFirstFragments(tile, scratch.fragments);
      add_listed();
    }
    return any;
  }

 private:
  TileWorker worker_;
  FragmentTracer tracer_;
  std::vector<uint64_t> keys_;
};

// A whole number of the largest tiles, and few enough that memory does not grow with the picture.
int BandRows(const Viewport& viewport) {
  constexpr int kPixels = 1 << 17;
  constexpr int kTileSide = kTileBlockSide * kMaxBlockSide;
  return (std::clamp(kPixels / viewport.width, 1, viewport.height) + kTileSide - 1) / kTileSide *
         kTileSide;
}

void TraceColor(const LitScene& scene, Drawing& drawing) {
  const auto& lighting = drawing.values.Get<Lighting>();
  const Viewport& viewport = drawing.viewport;
  const TracedView view(scene, lighting.shading, lighting.varied_background.has_value());
  LightBand band(viewport.width, BandRows(viewport), FragmentTracer::PartsOf(view));
  const Rays& rays = lighting.pbr->rays;
  Denoiser denoiser(static_cast<float>(rays.pixel_width * scene.rays.scale), rays.pixel_growth);
  std::vector<std::unique_ptr<TileTracer>> tracers(WorkerCount());
  const Crop& crop = lighting.pbr->crop;
  const double share_of_tile = 1.0 * viewport.width * viewport.height * crop.scale * crop.scale /
                               crop.whole_width / crop.whole_height / viewport.TileCount();
  std::atomic<bool> shows_anything = false;
  for (int traced = 0;; band.Advance()) {
    const int last_row = std::min(band.top + band.rows + kFilterReach, viewport.height) - 1;
    const int end = viewport.TileAt(viewport.width - 1, last_row) + 1;
    ParallelForWorkers(end - traced, [&](size_t i, size_t worker) {
      if (!tracers[worker]) tracers[worker] = std::make_unique<TileTracer>(view, band);
      if (tracers[worker]->Trace(lighting.shading, drawing.values.Get<Bins>(),
                                 traced + static_cast<int>(i))) {
        shows_anything = true;
      }
      if (const ViewProgress* progress = CurrentLimits().progress) (*progress)(share_of_tile);
    });
    traced = end;
    Develop(view, lighting.behind_tiles, denoiser, band, drawing.frame.color);
    if (band.top + band.rows >= viewport.height) break;
  }
  drawing.frame.anything_drawn = shows_anything;
}

}  // namespace

std::optional<Pass> TracedColorPass(const Subject& subject) {
  if (!IsTraced(subject)) return std::nullopt;
  // It does not depend on the camera, so the first view's serves all.
  const auto run = [scene = std::make_shared<std::optional<LitScene>>()](Drawing& drawing) {
    if (!*scene) scene->emplace(drawing.values.Get<Lighting>().shading);
    TraceColor(**scene, drawing);
  };
  return Pass{.stage = "rays",
              .reads = {ResourceOf<Bins>(), ResourceOf<Lighting>()},
              .writes = {Channel::kColor},
              .run = run};
}

}  // namespace rasterd
