#include "core/frame/look_passes.h"

#include <algorithm>
#include <iterator>

#include "core/frame/color_pass.h"
#include "core/shade/effects/background.h"
#include "core/shade/effects/depth_image.h"
#include "core/shade/pbr/features.h"

namespace rasterd {
namespace {

bool IsSolid(const Item& item) { return !Transmits(*item.material); }

}  // namespace

LookPasses::LookPasses(const Scene& scene, const Pipeline& pipeline, const Drawables& all,
                       Geometry& geometry, TilePass& tiles)
    : scene_(scene), pipeline_(pipeline), all_(all), geometry_(geometry), tiles_(tiles) {}

void LookPasses::Prepare(const View& view, ShadeFrame& color_pass, Image<Rgba8>& image) {
  if (pipeline_.shading != Shading::kPbr && !ShowsEnvironment(scene_)) return;
  if (!scene_is_prepared_) PrepareScene();
  eye_ = EyeOf(view);
  const Rays rays(color_pass.viewport, color_pass.from_world);
  pbr_ = {rays, Environment(scene_, rays, scene_.look.environment_map.get())};
  color_pass.pbr = &*pbr_;
  color_pass.lights.need_positions |= occludes_ || solid_.has_value();
  if (occludes_) {
    const OcclusionGrid grid(view.width, view.height);
    const Rays grid_rays = DrawDepths(Solid(), grid.Around(view));
    occlusion_.Build(grid, depths_, grid_rays);
    pbr_->occlusion = &occlusion_;
  }
  if (solid_) DrawBackdrop(color_pass, image);
}

Color LookPasses::ResolveBackground() const {
  return HasPaintedBackground() ? Color{0, 0, 0, 0} : scene_.background;
}

void LookPasses::Finish(Image<Rgba8>& image) const {
  if (!HasPaintedBackground()) return;
  PaintBackground({scene_, *pbr_, eye_, shadow_ ? &*shadow_ : nullptr}, image);
}

bool LookPasses::HasPaintedBackground() const { return shadow_ || ShowsEnvironment(scene_); }

void LookPasses::PrepareScene() {
  const Look& look = scene_.look;
  const bool is_pbr = pipeline_.shading == Shading::kPbr;
  const bool has_indirect_light = look.environment != EnvironmentKind::kNone ||
                                  scene_.default_lights ||
                                  Lights(scene_.lights, Mat4()).ambient != Vec3f{0, 0, 0};
  occludes_ = look.ambient_occlusion && has_indirect_light &&
              std::ranges::any_of(all_.surfaces.surfaces, [](const Surface& surface) {
                return surface.shading == Shading::kPbr;
              });
  if (is_pbr && !solid_ && !std::ranges::all_of(scene_.items, IsSolid)) {
    std::ranges::copy_if(scene_.items, std::back_inserter(solid_items_), IsSolid);
    solid_.emplace(solid_items_, pipeline_);
  }
  if (const auto ground = is_pbr && look.shadow ? Ground::Under(scene_) : std::nullopt) {
    // A face casts a shadow whichever way it is turned.
    DrawDepths(Drawables(scene_.items, {.cull = Cull::kNone}), ground->FromBelow());
    shadow_.emplace(*ground, depths_);
  }
  scene_is_prepared_ = true;
}

Rays LookPasses::DrawDepths(const Drawables& drawables, const View& view) {
  const Viewport viewport(view, {.antialias = Antialias::kNone});
  const ShadeFrame pass = MakeShadeFrame(scene_, drawables, viewport, Translation(-EyeOf(view)));
  const Rays rays(viewport, pass.from_world);
  const DepthConverter converter(viewport, rays);
  depths_.Resize(view.width, view.height);
  const auto draw = [&](TileWorker& worker) {
    DrawOpaque(worker.tile);
    worker.layers.Draw(pass, Blending::kAsMask, worker.tile, worker.scratch);
    TilePixels<float> depths;
    converter.Convert(worker.tile, depths);
    CopyToImage(worker.tile, depths.data(), depths_);
  };
  tiles_.Run(viewport, geometry_.Run(drawables.list, viewport, {}), draw,
             [&](const Box& pixels) { FillBox(pixels, kNoDepth, depths_); });
  return rays;
}

void LookPasses::DrawBackdrop(const ShadeFrame& color_pass, Image<Rgba8>& image) {
  const Viewport& viewport = color_pass.viewport;
  ShadeFrame pass = MakeShadeFrame(scene_, *solid_, viewport, color_pass.from_world);
  pass.lights = color_pass.lights;
  pass.pbr = color_pass.pbr;
  const Color background = ResolveBackground();
  const Rgba8 empty = ResolveEmpty(background);
  tiles_.Run(
      viewport, geometry_.Run(solid_->list, viewport, {}),
      [&](TileWorker& worker) { DrawColor(pass, background, worker, image); },
      [&](const Box& pixels) { FillBox(pixels, empty, image); });
  Finish(image);
  Premultiply(image);
  pbr_->backdrop.sampler = {Wrap::kClamp, Wrap::kClamp};
  pbr_->backdrop.texture =
      std::make_shared<const Texture>(MakeTexture(image, ColorSpace::kSrgb, AlphaUse::kData));
}

}  // namespace rasterd
