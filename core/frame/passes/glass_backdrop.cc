#include <memory>

#include "core/frame/passes/color.h"
#include "core/frame/passes/passes.h"
#include "core/frame/passes/solids.h"

namespace rasterd {
namespace {

void DrawBackdrop(Drawing& drawing) {
  const Drawables& solids = drawing.values.Get<Solids>().drawables;
  const Lighting lighting(drawing, solids);
  Image<Rgba8>& image = drawing.frame.color;
  const TileSteps steps = ColorSteps(lighting, image);
  const auto draw = [&](TileWorker& worker) {
    TileVisit visit{worker};
    steps.draw(visit);
  };
  drawing.tiles.Run(drawing.viewport, drawing.geometry.Run(solids.list, drawing.viewport, {}), draw,
                    steps.clear);
  if (lighting.varied_background) PaintBackground(*lighting.varied_background, image);
  Premultiply(image);

  GlassBackdrop backdrop = {.to_clip = lighting.pbr->rays.to_clip};
  backdrop.map.sampler = {Wrap::kClamp, Wrap::kClamp};
  backdrop.map.texture =
      std::make_shared<const Texture>(MakeTexture(image, ColorSpace::kSrgb, AlphaUse::kData));
  drawing.values.Make<GlassBackdrop>(std::move(backdrop));
}

}  // namespace

std::optional<Pass> GlassBackdropPass(const Subject& subject) {
  if (!HasGlass(subject)) return std::nullopt;
  // It draws in the colour image, which is free until the colour pass.
  return Pass{.stage = "effects",
              .reads = Lighting::Effects(),
              .writes = {ResourceOf<GlassBackdrop>(), Channel::kColor},
              .run = DrawBackdrop};
}

}  // namespace rasterd
