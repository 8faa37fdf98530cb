#include "core/frame/passes/light_shadows.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>

#include "core/frame/passes/draw_depths.h"
#include "core/frame/passes/passes.h"
#include "core/shade/effects/depth_image.h"
#include "core/shade/pbr/environment.h"
#include "core/shade/pbr/features.h"
#include "core/shade/shadow/casters.h"

namespace rasterd {
namespace {

bool HasStudioShadow(const Subject& subject) {
  return subject.scene.light_shadows && subject.pipeline.shading == Shading::kPbr &&
         subject.scene.look.environment == EnvironmentKind::kStudio;
}

// From a small picture.
void AddDepths(Drawing& drawing, const Drawables& drawables, DepthSpan& span) {
  constexpr int kSide = 96;
  View small = drawing.view;
  small.pixel_scale *= 1.0 * kSide / std::max(small.width, small.height);
  small.width = small.height = kSide;
  small.whole_side = 0;
  Image<float> depths;
  DrawDepths(drawing, drawables, small, depths);
  for (const double depth : depths.pixels) {
    if (depth < kNoDepth) span = {std::min(span.nearest, depth), std::max(span.farthest, depth)};
  }
}

bool HidesWhatIsBehind(const Item& item) {
  return item.material->alpha_mode != AlphaMode::kBlend && !Transmits(*item.material);
}

DepthSpan FindDepths(Drawing& drawing) {
  DepthSpan span = {kNoDepth, -kNoDepth};
  AddDepths(drawing, drawing.subject.drawables, span);
  const std::vector<Item>& items = drawing.subject.scene.items;
  if (!std::ranges::all_of(items, HidesWhatIsBehind)) {
    std::vector<Item> hiding;
    std::ranges::copy_if(items, std::back_inserter(hiding), HidesWhatIsBehind);
    AddDepths(drawing, Drawables(hiding, drawing.subject.pipeline), span);
  }
  return span;
}

// Keeps its maps from view to view, and draws only those that have moved.
class ShadowDrawer {
 public:
  explicit ShadowDrawer(const Subject& subject) : casters_(subject.scene) {
    const Scene& scene = subject.scene;
    for (const Light& light : scene.lights) {
      if (light.type == LightType::kAmbient) continue;
      if (HasMappedShadow(light, scene, subject.pipeline.shading)) {
        mapped_.emplace_back(&light, shadows_.of_lights.size());
      }
      shadows_.of_lights.emplace_back();
    }
    std::ranges::stable_sort(mapped_, std::greater(),
                             [](const auto& each) { return each.first->intensity; });
    mapped_.resize(std::min(mapped_.size(), kMostMappedShadows));
  }

  const LightShadows& Draw(Drawing& drawing) {
    const Vec3 eye = EyeOf(drawing.view);
    const Rays rays(drawing.viewport, Translation(-eye));
    std::optional<DepthSpan> depths;
    const ShadowedPicture picture = {
        eye, rays, drawing.view.width, drawing.view.height, MostSide(drawing.view), [&] {
          if (!depths) depths = FindDepths(drawing);
          return *depths;
        }};
    // A face hides a lamp whichever way it is turned. The studio shines into a room whose walls
    // have no outside, as the camera looks into it.
    for (const auto& [light, number] : mapped_) {
      DrawMaps(drawing, *light, picture, Cull::kNone, both_sides_, shadows_.of_lights[number]);
    }
    if (HasStudioShadow(drawing.subject)) {
      DrawMaps(drawing, StudioKey(drawing.subject.scene, rays), picture, Cull::kAuto, as_seen_,
               shadows_.of_studio_key);
    }
    return shadows_;
  }

 private:
  // Many lights share the memory of a few.
  [[nodiscard]] int MostSide(const View& view) const {
    const int side = std::clamp(2 * std::max(view.width, view.height), 256, 3072);
    return static_cast<int>(side /
                            std::sqrt(std::max(1.0, 0.5 * static_cast<double>(mapped_.size()))));
  }

  void DrawMaps(Drawing& drawing, const Light& light, const ShadowedPicture& picture, Cull cull,
                std::optional<Drawables>& drawables, LightShadow& shadow) {
    if (!drawables) drawables.emplace(casters_.Items(), Pipeline{.cull = cull});
    const std::vector<ShadowView> views = FitShadowViews(light, casters_.ToCover(light), picture);
    shadow.maps.resize(views.size());
    for (size_t i = 0; i < views.size(); ++i) {
      ShadowMap& map = shadow.maps[i];
      if (map.view == views[i] && !map.depths.IsEmpty()) continue;
      // It is not taken for drawn if the work is stopped.
      map.view = {};
      DrawDepths(drawing, *drawables, views[i].ToView(), map.depths);
      if (SpreadOf(light) > 0) map.nearest.Build(map.depths);
      map.view = views[i];
    }
    shadow.spread = SpreadOf(light);
    shadow.eye = picture.eye;
    shadow.forward = picture.rays.forward;
  }

  Casters casters_;
  std::optional<Drawables> both_sides_, as_seen_;
  std::vector<std::pair<const Light*, size_t>> mapped_;  // with its place in `of_lights`
  LightShadows shadows_;
};

}  // namespace

bool HasMappedShadow(const Light& light, const Scene& scene, Shading shading) {
  return scene.light_shadows && shading != Shading::kUnlit && !light.is_of_model &&
         light.type != LightType::kAmbient && light.shadow.value_or(shading == Shading::kPbr);
}

std::optional<Pass> LightShadowsPass(const Subject& subject) {
  const auto is_mapped = [&](const Light& light) {
    return HasMappedShadow(light, subject.scene, subject.pipeline.shading);
  };
  const auto is_lit = [](const Surface& surface) { return surface.shading != Shading::kUnlit; };
  if (IsTraced(subject) || std::ranges::none_of(subject.drawables.surfaces.surfaces, is_lit) ||
      (!HasStudioShadow(subject) && std::ranges::none_of(subject.scene.lights, is_mapped))) {
    return std::nullopt;
  }
  const auto run = [drawer = std::make_shared<std::optional<ShadowDrawer>>()](Drawing& drawing) {
    if (!*drawer) drawer->emplace(drawing.subject);
    drawing.values.Lend((*drawer)->Draw(drawing));
  };
  return Pass{.stage = "effects", .writes = {ResourceOf<LightShadows>()}, .run = run};
}

}  // namespace rasterd
