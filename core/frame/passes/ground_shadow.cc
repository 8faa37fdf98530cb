#include "core/shade/effects/ground_shadow.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <vector>

#include "core/frame/passes/draw_depths.h"
#include "core/frame/passes/passes.h"
#include "core/scene/face_marks.h"

namespace rasterd {
namespace {

// Null if the scene has no extent on the ground.
std::shared_ptr<const GroundShadow> CastShadow(Drawing& drawing) {
  const Scene& scene = drawing.subject.scene;
  const std::optional<Ground> ground = Ground::Under(scene);
  if (!ground) return nullptr;
  // A model's own ground would darken the whole square.
  const auto is_backdrop = [](const Item& item) {
    return AllHave(item.marks.get(), FaceMarks::kBackdrop);
  };
  std::vector<Item> casters;
  if (std::ranges::any_of(scene.items, is_backdrop)) {
    std::ranges::remove_copy_if(scene.items, std::back_inserter(casters), is_backdrop);
  }
  // A face casts a shadow whichever way it is turned.
  const Drawables drawables(casters.empty() ? scene.items : casters, {.cull = Cull::kNone});
  Image<float> up;
  Image<float> down;
  DrawDepths(drawing, drawables, ViewOfGround(*ground, Looking::kUp), up);
  DrawDepths(drawing, drawables, ViewOfGround(*ground, Looking::kDown), down);
  return std::make_shared<const GroundShadow>(*ground, up, down, scene.look.shadow);
}

}  // namespace

std::optional<Pass> GroundShadowPass(const Subject& subject) {
  if (subject.pipeline.shading != Shading::kPbr || subject.scene.look.shadow == 0)
    return std::nullopt;
  // It does not depend on the camera, so the first view's serves all.
  using Cast = std::optional<std::shared_ptr<const GroundShadow>>;
  const auto run = [shadow = Cast()](Drawing& drawing) mutable {
    if (!shadow) shadow = CastShadow(drawing);
    if (*shadow) drawing.values.Lend(**shadow);
  };
  return Pass{.stage = "effects", .writes = {ResourceOf<GroundShadow>()}, .run = run};
}

}  // namespace rasterd
