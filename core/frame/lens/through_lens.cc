#include "core/frame/lens/through_lens.h"

#include <algorithm>
#include <atomic>
#include <concepts>
#include <list>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/stopwatch.h"
#include "core/frame/lens/bent_masks.h"
#include "core/frame/lens/sample_rows.h"
#include "core/frame/passes/dither.h"
#include "core/frame/passes/lighting.h"
#include "core/frame/schedule.h"
#include "core/shade/crop.h"

namespace rasterd {

struct LensWorkspace {
  // The cameras of a rig take turns, so a few maps are kept if they are small.
  const LensMap& MapOf(const Lens& lens) {
    constexpr size_t kMostMaps = 8;
    constexpr size_t kMostPixels = size_t{8} << 20;
    if (const auto kept = std::ranges::find(maps, lens, &LensMap::lens); kept != maps.end()) {
      return *kept;
    }
    size_t pixels = size_t{1} * lens.width * lens.height;
    for (const LensMap& map : maps) pixels += map.x.pixels.size();
    for (; !maps.empty() && (maps.size() >= kMostMaps || pixels > kMostPixels); maps.pop_front()) {
      pixels -= maps.front().x.pixels.size();
    }
    return maps.emplace_back(lens);
  }

  std::list<LensMap> maps;
  Frame overview, fine, coarse, probe;
};

namespace {

constexpr std::string_view kStage = "lens";
constexpr size_t kRowGrain = 8;

// Moves the passes that light the whole picture into a plan of their own.
Plan TakeEffects(Plan& plan) {
  const std::vector<Resource> kinds = Lighting::Effects();
  Plan effects = {.needed = plan.needed};
  for (const Pass* pass : std::exchange(plan.passes, {})) {
    const std::vector<Resource>& writes = pass->writes;
    if (std::ranges::find_first_of(writes, kinds) == writes.end()) {
      plan.passes.push_back(pass);
      continue;
    }
    effects.passes.push_back(pass);
    effects.images |= ImagesIn(writes);
  }
  return effects;
}

template <class Visit>
void ForEachRow(const Box& pixels, const Visit& visit) {
  ParallelRanges(pixels.Height(), kRowGrain, [&](size_t begin, size_t end) {
    for (size_t y = begin; y < end; ++y) {
      visit(PixelRow{pixels.left, pixels.top + static_cast<int>(y), pixels.Width()});
    }
  });
}

// One picture, while its blocks are drawn.
class BentPicture {
 public:
  BentPicture(const Subject& subject, const View& view, Workspace& workspace)
      : subject_(subject),
        view_(view),
        workspace_(workspace),
        sources_(*workspace.lens),
        frame_(workspace.frame),
        map_(sources_.MapOf(*view.lens)),
        overview_(PinholeGrid::Overview(map_.area, view)),
        background_(subject.scene.background_image ? Rgba8{}
                                                   : ResolveEmpty(subject.scene.background)) {}

  void Draw(const std::function<Plan(Channels)>& plan_for, Channels channels) {
    const bool blends = subject_.pipeline.antialias != Antialias::kNone;
    const Channels filtered = blends ? channels & Only(Channel::kColor) : Channels();
    const Channels sampled = channels & ~filtered;
    Plan fine_plan = plan_for(sampled);
    Plan coarse_plan = plan_for(filtered);
    const Plan effects = TakeEffects(blends ? coarse_plan : fine_plan);
    if (!effects.passes.empty()) {
      Values values;
      values.Make<BeforeLens>(BeforeLens{*view_.lens, overview_});
      effects_ = Run(effects, overview_, subject_.pipeline.antialias, std::move(values),
                     sources_.overview);
    }
    frame_.anything_drawn = false;
    for (const LensBlock& block : map_.blocks) {
      if (!block.is_reached) {
        Clear(block.pixels, channels);
        continue;
      }
      if (filtered.any()) Filter(coarse_plan, block);
      if (sampled.any() || filtered.none()) Sample(fine_plan, block, sampled);
    }
    // The blocks overlap, so their counts do not add up.
    if (map_.blocks.size() > 1) {
      Run(plan_for({}), overview_, subject_.pipeline.antialias, {}, sources_.overview);
    }
    if (has_masks_) frame_.findings.Make<ObjectMasks>(std::move(masks_).Finish());
    // The pinhole views are wider than the picture, so what they show may lie outside it.
    if (frame_.anything_drawn && !OutputsShowAnything(channels) &&
        !ProbeFindsAnything(plan_for, Has(channels, Channel::kColor))) {
      frame_.anything_drawn = false;
      frame_.findings.Make<MissedByLens>();
    }
    if (Has(channels, Channel::kColor)) FinishColor();
  }

 private:
  // Returns `values`, and those that the passes add.
  Values Run(const Plan& plan, const PinholeGrid& grid, Antialias antialias, Values values,
             Frame& source) {
    const View view = grid.ViewFrom(view_);
    Pipeline pipeline = subject_.pipeline;
    pipeline.antialias = antialias;
    Drawing drawing = {subject_,
                       plan,
                       view,
                       Viewport(view, pipeline),
                       workspace_.geometry,
                       workspace_.tiles,
                       source,
                       std::move(values)};
    RunPasses(drawing);
    frame_.stats = source.stats;
    for (const StageTime& time : source.times) {
      const auto same = std::ranges::find(frame_.times, time.stage, &StageTime::stage);
      if (same == frame_.times.end()) {
        frame_.times.push_back(time);
      } else {
        same->ms += time.ms;
      }
    }
    return std::move(drawing.values);
  }

  void RunPart(const Plan& plan, const PinholeGrid& grid, Antialias antialias, Frame& source) {
    Values values = effects_;
    values.Make<Crop>(Crop{overview_.width,
                           overview_.height,
                           {(grid.left - overview_.left) * overview_.scale,
                            (grid.top - overview_.top) * overview_.scale},
                           overview_.scale / grid.scale});
    Run(plan, grid, antialias, std::move(values), source);
    frame_.anything_drawn |= source.anything_drawn;
  }

  void Filter(const Plan& plan, const LensBlock& block) {
    RunPart(plan, block.coarse, subject_.pipeline.antialias, sources_.coarse);
    ForEachRow(block.pixels, [&](const PixelRow& row) {
      FilterColors(map_, row, block.coarse, sources_.coarse.color, background_, frame_.color);
    });
  }

  void Sample(const Plan& plan, const LensBlock& block, Channels channels) {
    const Frame& source = sources_.fine;
    RunPart(plan, block.fine, Antialias::kNone, sources_.fine);
    ForEachRow(block.pixels, [&](const PixelRow& row) {
      Buffer<int32_t> numbers(row.count + LensCell::kSide);
      FindNearest(map_, row, block.fine, PixelOrder::kByRows, numbers.data());
      ForEachBuffer(channels, [&]<class T>(const BufferRow<T>& buffer) {
        const T* from = (source.*buffer.image).pixels.data();
        T* to = &(frame_.*buffer.image).At(row.x, row.y);
        const T empty = EmptyOf(buffer);
        for (int i = 0, count = row.count; i < count; ++i) {
          to[i] = numbers[i] == kBeyondReach ? empty : from[numbers[i]];
        }
      });
    });
    if (const auto* masks = source.findings.Find<ObjectMasks>()) {
      masks_.Add(map_, block, *masks);
      has_masks_ = true;
    }
  }

  // False proves nothing: a surface may have the background's colour, or a buffer's empty value.
  [[nodiscard]] bool OutputsShowAnything(Channels channels) const {
    const Scene& scene = subject_.scene;
    if (scene.environment_as_background || scene.look.shadow) channels &= ~Only(Channel::kColor);
    bool any = false;
    ForEachBuffer(channels, [&]<class T>(const BufferRow<T>& buffer) {
      if constexpr (std::equality_comparable<T>) {
        const auto is_drawn = [empty = EmptyOf(buffer)](const T& value) { return value != empty; };
        any = any || std::ranges::any_of((frame_.*buffer.image).pixels, is_drawn);
      }
    });
    const auto* masks = frame_.findings.Find<ObjectMasks>();
    const auto is_seen = [](const ObjectMasks::OfObject& of) { return !of.visible.runs.empty(); };
    return any || (masks != nullptr && std::ranges::any_of(masks->objects, is_seen));
  }

  // Draws the blocks again, unshaded. Colour also shows surfaces that are too faint to have an id.
  bool ProbeFindsAnything(const std::function<Plan(Channels)>& plan_for, bool for_color) {
    const Plan plan = plan_for(Only(for_color ? Channel::kOverdraw : Channel::kObjectId));
    const Image<uint32_t>& drawn = for_color ? sources_.probe.overdraw : sources_.probe.object_id;
    const GeometryStats stats = frame_.stats;
    std::atomic<bool> found = false;
    for (const LensBlock& block : map_.blocks) {
      if (found || !block.is_reached) continue;
      const PinholeGrid& grid = for_color ? block.coarse : block.fine;
      RunPart(plan, grid, Antialias::kNone, sources_.probe);
      ForEachRow(block.pixels, [&](const PixelRow& row) {
        if (found) return;
        Buffer<int32_t> numbers(row.count + LensCell::kSide);
        FindNearest(map_, row, grid, PixelOrder::kByRows, numbers.data());
        const auto is_drawn = [&](int32_t n) { return n != kBeyondReach && drawn.pixels[n] != 0; };
        if (std::any_of(numbers.data(), numbers.data() + row.count, is_drawn)) found = true;
      });
    }
    frame_.stats = stats;
    return found;
  }

  // What belongs to the picture's own pixels, and is not bent.
  void FinishColor() {
    if (subject_.scene.background_image) {
      const Plan no_passes;
      const Drawing drawing = {subject_,
                               no_passes,
                               view_,
                               Viewport(view_, subject_.pipeline),
                               workspace_.geometry,
                               workspace_.tiles,
                               frame_};
      const Lighting lighting(drawing, subject_.drawables);
      if (lighting.varied_background) PaintBackground(*lighting.varied_background, frame_.color);
    }
    if (subject_.pipeline.dither) DitherTo15Bits(frame_.color);
  }

  void Clear(const Box& pixels, Channels channels) {
    ForEachRow(pixels, [&](const PixelRow& row) {
      ForEachBuffer(channels, [&](const auto& buffer) {
        std::fill_n(&(frame_.*buffer.image).At(row.x, row.y), row.count, EmptyOf(buffer));
      });
    });
  }

  template <class T>
  [[nodiscard]] T EmptyOf(const BufferRow<T>& buffer) const {
    if constexpr (std::is_same_v<T, Rgba8>) {
      return background_;
    } else {
      return buffer.empty;
    }
  }

  const Subject& subject_;
  const View& view_;
  Workspace& workspace_;
  LensWorkspace& sources_;
  Frame& frame_;
  const LensMap& map_;
  const PinholeGrid overview_;
  const Rgba8 background_;
  Values effects_;
  BentMasks masks_;
  bool has_masks_ = false;
};

}  // namespace

Channels UnbendableChannels() {
  using enum Channel;
  return ChannelsOf(BufferKind::kStageMarks) | Only(kBins) | Only(kBlocks) | Only(kMip) |
         Only(kGpu) | Only(kDiff);
}

void DrawThroughLens(const Subject& subject, const std::function<Plan(Channels)>& plan_for,
                     const View& view, Channels channels, Workspace& workspace) {
  const Stopwatch watch;
  channels &= ~UnbendableChannels();
  if (!workspace.lens) workspace.lens = std::make_shared<LensWorkspace>();
  Frame& frame = workspace.frame;
  frame.times.clear();
  frame.findings = {};
  ResizeBuffers(channels, Viewport(view, subject.pipeline), frame);
  BentPicture(subject, view, workspace).Draw(plan_for, channels);
  double rest = watch.Milliseconds();
  for (const StageTime& time : frame.times) rest -= time.ms;
  frame.times.push_back({kStage, rest});
}

}  // namespace rasterd
