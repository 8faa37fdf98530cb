#include "core/shade/effects/occlusion.h"

#include <algorithm>

#include "core/frame/passes/draw_depths.h"
#include "core/frame/passes/passes.h"
#include "core/frame/passes/solids.h"

namespace rasterd {
namespace {

bool HasIndirectLight(const Scene& scene) {
  return scene.look.environment != EnvironmentKind::kNone || scene.default_lights ||
         Lights(scene.lights, Mat4()).ambient != Vec3f{0, 0, 0};
}

bool IsPbr(const Surface& surface) { return surface.shading == Shading::kPbr; }

}  // namespace

std::optional<Pass> OcclusionPass(const Subject& subject) {
  if (!subject.scene.look.ambient_occlusion || IsTraced(subject) ||
      !HasIndirectLight(subject.scene) ||
      std::ranges::none_of(subject.drawables.surfaces.surfaces, IsPbr)) {
    return std::nullopt;
  }
  const auto run = [depths = Image<float>(), map = OcclusionMap()](Drawing& drawing) mutable {
    const auto* solids = drawing.values.Find<Solids>();
    const Drawables& drawables = solids != nullptr ? solids->drawables : drawing.subject.drawables;
    const OcclusionGrid grid(drawing.view.width, drawing.view.height);
    const Rays rays = DrawDepths(drawing, drawables, grid.Around(drawing.view), depths);
    map.Build(grid, depths, rays);
    drawing.values.Lend(map);
  };
  return Pass{.stage = "effects",
              .reads = {ResourceOf<Solids>()},
              .writes = {ResourceOf<OcclusionMap>()},
              .run = run};
}

}  // namespace rasterd
