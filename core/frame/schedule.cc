#include "core/frame/schedule.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/stopwatch.h"

namespace rasterd {
namespace {

class StageTimer {
 public:
  explicit StageTimer(std::vector<StageTime>& times) : times_(times) { times_.clear(); }

  void Enter(std::string_view stage) {
    if (stage.empty() || stage == stage_) return;
    if (!stage_.empty()) End();
    stage_ = stage;
  }
  void End() { times_.push_back({stage_, std::exchange(watch_, {}).Milliseconds()}); }

 private:
  std::vector<StageTime>& times_;
  std::string_view stage_;
  Stopwatch watch_;
};

void VisitTiles(std::span<const Pass* const> passes, Drawing& drawing) {
  std::vector<TileSteps> steps;
  steps.reserve(passes.size());
  Channels cleared_by_table;
  for (const Pass* pass : passes) {
    steps.push_back(pass->on_tiles(drawing));
    if (!steps.back().clear) cleared_by_table |= ImagesIn(pass->writes) & drawing.plan.images;
  }
  // A tile may mark cells of its neighbours.
  cleared_by_table &= ~ChannelsOf(BufferKind::kStageMarks);
  const auto draw = [&](TileWorker& worker) {
    TileVisit visit{worker};
    for (const TileSteps& step : steps) step.draw(visit);
  };
  const auto clear = [&](const Box& pixels) {
    if (cleared_by_table.any()) ClearBuffers(cleared_by_table, pixels, drawing.frame);
    for (const TileSteps& step : steps) {
      if (step.clear) step.clear(pixels);
    }
  };
  drawing.tiles.Run(drawing.viewport, drawing.values.Get<Bins>(), draw, clear);
}

}  // namespace

Channels ImagesIn(const std::vector<Resource>& resources) {
  Channels images;
  for (const Resource& resource : resources) {
    if (const auto* channel = std::get_if<Channel>(&resource)) images |= Only(*channel);
  }
  return images;
}

Plan PlanPasses(std::span<const Pass> passes, std::set<Resource> wanted) {
  Plan plan = {.needed = std::move(wanted)};
  for (auto pass = passes.rbegin(); pass != passes.rend(); ++pass) {
    std::vector<Resource> used = pass->writes;
    std::erase_if(used, [&](const Resource& resource) { return !plan.Needs(resource); });
    if (used.empty()) continue;
    plan.passes.insert(plan.passes.begin(), &*pass);
    plan.needed.insert(pass->reads.begin(), pass->reads.end());
    plan.images |= ImagesIn(used);
  }
  return plan;
}

void RunPasses(const Plan& plan, const Subject& subject, const View& view, Workspace& workspace) {
  Drawing drawing = {
      subject,         plan,           view, Viewport(view, subject.pipeline), workspace.geometry,
      workspace.tiles, workspace.frame};
  RunPasses(drawing);
}

void RunPasses(Drawing& drawing) {
  const Plan& plan = drawing.plan;
  Frame& frame = drawing.frame;
  StageTimer timer(frame.times);
  frame.findings = {};
  ResizeBuffers(plan.images, drawing.viewport, frame);
  for (auto next = plan.passes.begin(); next != plan.passes.end();) {
    ThrowIfStopped();
    const Pass& pass = **next;
    timer.Enter(pass.stage);
    if (pass.on_tiles) {
      const auto end =
          std::find_if(next, plan.passes.end(), [](const Pass* other) { return !other->on_tiles; });
      VisitTiles({next, end}, drawing);
      next = end;
    } else {
      if (pass.run) pass.run(drawing);
      ++next;
    }
  }
  timer.End();
}

}  // namespace rasterd
