#include "core/output/renderer.h"

#include <optional>
#include <utility>

#include "core/frame/lens/through_lens.h"
#include "core/frame/passes/passes.h"
#include "core/frame/schedule.h"
#include "core/output/pass_list.h"
#include "core/scene/lens.h"

namespace rasterd {

struct Renderer::State {
  State(const Scene& scene, const Pipeline& pipeline, const GpuOptions& gpu, Workspace* lent)
      : subject(scene, pipeline),
        passes(ListPasses(subject, gpu)),
        workspace(lent != nullptr ? *lent : own_workspace.emplace()) {}

  const Plan& PlanFor(Channels channels) {
    if (planned_for == channels) return plan;
    std::set<Resource> wanted = {ResourceOf<Summary>()};
    for (size_t bit = 0; bit < channels.size(); ++bit) {
      if (channels[bit]) wanted.emplace(static_cast<Channel>(bit));
    }
    plan = PlanPasses(passes, std::move(wanted));
    planned_for = channels;
    return plan;
  }

  const Subject subject;
  const std::vector<Pass> passes;
  std::optional<Channels> planned_for;
  Plan plan;
  std::optional<Workspace> own_workspace;
  Workspace& workspace;
};

Renderer::Renderer(const Scene& scene, const Pipeline& pipeline, const GpuOptions& gpu,
                   Workspace* workspace)
    : state_(std::make_unique<State>(scene, pipeline, gpu, workspace)) {}

Renderer::~Renderer() = default;

const Frame& Renderer::Draw(const View& view, Channels channels) {
  if (view.lens) {
    const auto plan_for = [&](Channels part) { return state_->PlanFor(part); };
    DrawThroughLens(state_->subject, plan_for, view, channels, state_->workspace);
  } else {
    RunPasses(state_->PlanFor(channels), state_->subject, view, state_->workspace);
  }
  return state_->workspace.frame;
}

Explanation Renderer::Explain(const View& view, int x, int y) {
  if (view.lens) throw NotThroughLens("Explaining a pixel");
  CheckPixel(view, x, y);
  const Rgba8 color = Draw(view, Only(Channel::kColor)).color.At(x, y);
  Explanation explanation = ExplainPixel(state_->subject, view, x, y, state_->workspace.geometry);
  explanation.color = color;
  return explanation;
}

}  // namespace rasterd
