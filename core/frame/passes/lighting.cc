#include "core/frame/passes/lighting.h"

#include "core/frame/passes/light_shadows.h"
#include "core/frame/passes/passes.h"
#include "core/frame/passes/solids.h"

namespace rasterd {
namespace {

bool UsesEnvironment(const Subject& subject) {
  return subject.pipeline.shading == Shading::kPbr || BackgroundVaries(subject.scene);
}

void AttachShadows(const LightShadows& shadows, Lights& lights) {
  const auto attach = [&](const LightShadow& shadow, const LightShadow*& place) {
    if (shadow.maps.empty()) return;
    place = &shadow;
    lights.have_shadows = lights.need_positions = true;
  };
  for (size_t i = 0; i < shadows.of_lights.size(); ++i)
    attach(shadows.of_lights[i], lights.others[i].shadow);
  attach(shadows.of_studio_key, lights.studio_key_shadow);
}

}  // namespace

Lighting::Lighting(const Drawing& drawing, const Drawables& drawables)
    : shading(MakeShadeFrame(drawing.subject.scene, drawables, drawing.viewport,
                             Translation(-EyeOf(drawing.view)))),
      behind_tiles(drawing.subject.scene.background) {
  const Scene& scene = drawing.subject.scene;
  const Values& values = drawing.values;
  shading.lights = LightsOf(scene, drawing.view, shading.from_world);
  if (const auto* shadows = values.Find<LightShadows>()) AttachShadows(*shadows, shading.lights);
  if (!UsesEnvironment(drawing.subject)) return;

  const Rays rays(drawing.viewport, shading.from_world);
  pbr = {rays, Environment(scene, rays, scene.look.environment_map.get()),
         values.Find<OcclusionMap>()};
  const auto* crop = values.Find<Crop>();
  pbr->crop = crop != nullptr ? *crop : Crop{drawing.view.width, drawing.view.height};
  if (const auto* backdrop = values.Find<GlassBackdrop>()) {
    pbr->backdrop = backdrop->map;
    pbr->to_backdrop = backdrop->to_clip;
  }
  shading.pbr = &*pbr;
  shading.lights.need_positions |= pbr->occlusion != nullptr || values.Find<Solids>() != nullptr;

  const auto* shadow = values.Find<GroundShadow>();
  if (shadow == nullptr && !BackgroundVaries(scene)) return;
  // A background image goes behind the whole picture, once its parts are put together.
  static const Scene kClear;
  const Scene& behind = crop != nullptr && scene.background_image ? kClear : scene;
  varied_background.emplace(
      Backdrop{behind, *pbr, EyeOf(drawing.view), shadow, values.Find<BeforeLens>()});
  behind_tiles = {0, 0, 0, 0};
}

std::vector<Resource> Lighting::Effects() {
  return {ResourceOf<Solids>(), ResourceOf<GroundShadow>(), ResourceOf<OcclusionMap>(),
          ResourceOf<LightShadows>(), ResourceOf<GlassBackdrop>()};
}

Pass LightingPass(const Subject& subject) {
  return {.stage = UsesEnvironment(subject) ? "effects" : "geometry",
          .reads = Lighting::Effects(),
          .writes = {ResourceOf<Lighting>()},
          .run = [](Drawing& drawing) {
            drawing.values.Make<Lighting>(drawing, drawing.subject.drawables);
          }};
}

}  // namespace rasterd
