#include "core/shade/effects/ground_shadow.h"

#include <memory>

#include "core/frame/passes/draw_depths.h"
#include "core/frame/passes/passes.h"

namespace rasterd {
namespace {

// Null if the scene has no extent on the ground.
std::shared_ptr<const GroundShadow> CastShadow(Drawing& drawing) {
  const Scene& scene = drawing.subject.scene;
  const std::optional<Ground> ground = Ground::Under(scene);
  if (!ground) return nullptr;
  Image<float> depths;
  // A face casts a shadow whichever way it is turned.
  DrawDepths(drawing, Drawables(scene.items, {.cull = Cull::kNone}), ground->FromBelow(), depths);
  return std::make_shared<const GroundShadow>(*ground, depths);
}

}  // namespace

std::optional<Pass> GroundShadowPass(const Subject& subject) {
  if (subject.pipeline.shading != Shading::kPbr || !subject.scene.look.shadow) return std::nullopt;
  // It does not depend on the camera, so the first view's serves all.
  using Cast = std::optional<std::shared_ptr<const GroundShadow>>;
  const auto run = [shadow = Cast()](Drawing& drawing) mutable {
    if (!shadow) shadow = CastShadow(drawing);
    if (*shadow) drawing.values.Lend(**shadow);
  };
  return Pass{.stage = "effects", .writes = {ResourceOf<GroundShadow>()}, .run = run};
}

}  // namespace rasterd
