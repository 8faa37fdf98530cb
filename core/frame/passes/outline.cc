#include <algorithm>
#include <cmath>

#include "core/frame/passes/passes.h"
#include "core/raster/tile_pixels.h"
#include "core/scene/lens.h"
#include "core/shade/geometry_values.h"
#include "core/shade/outline/ink.h"

namespace rasterd {
namespace {

// Along a pixel's side. Triangles' edges place a line between samples, so more of them only serve
// to find details that are thinner than a pixel, of which a small picture has many.
int SamplesPerPixel(const Viewport& viewport) {
  const double side = std::max(viewport.whole_side / viewport.pixel_scale, 1.0);
  const double wanted = side <= 256 ? 3 : side <= 1536 ? 2 : 1;
  const int most = std::max(1, kMaxImageSide / 2 / std::max(viewport.width, viewport.height));
  return static_cast<int>(std::clamp<double>(std::ceil(wanted / viewport.pixel_scale), 1, most));
}

// Returns the view's rays, from its eye.
Rays DrawIds(Drawing& drawing, const View& view, Image<uint32_t>& ids) {
  const Subject& subject = drawing.subject;
  const Viewport viewport(view, {.near_clip = subject.pipeline.near_clip,
                                 .depth_test = subject.pipeline.depth_test,
                                 .antialias = Antialias::kNone});
  ShadeFrame shading =
      MakeShadeFrame(subject.scene, subject.drawables, viewport, Translation(-EyeOf(view)));
  shading.surface_alpha = kUsualSurfaceAlpha;
  ids.Resize(view.width, view.height);
  const auto draw = [&](TileWorker& worker) {
    DrawNearest(shading, worker);
    const Tile& tile = worker.tile;
    Buffer<uint32_t> by_slot(tile.primitives.size());
    by_slot[kEmptySlot] = 0;
    for (size_t slot = 1; slot < by_slot.size(); ++slot) by_slot[slot] = tile.primitives[slot]->id;
    TilePixels<uint32_t> values;
    LookUpSlots(tile, by_slot.data(), values);
    CopyToImage(tile, values.data(), ids);
  };
  drawing.tiles.Run(viewport, drawing.geometry.Run(subject.drawables.list, viewport, {}), draw,
                    [&](const Box& pixels) { FillBox(pixels, 0U, ids); });
  return {viewport, shading.from_world};
}

void FindInk(Drawing& drawing, const Outline& outline, Image<uint32_t>& ids, Ink& ink) {
  const View& view = drawing.view;
  // A lens may magnify without bound.
  constexpr double kLargestRadius = 256;
  const double radius = std::min(outline.width * view.pixel_scale / 2, kLargestRadius);
  const int samples = SamplesPerPixel(drawing.viewport);
  // Lines just outside the view reach into it.
  const int margin = std::min(static_cast<int>(radius) + 2,
                              (kMaxImageSide / samples - std::max(view.width, view.height)) / 2);
  const auto corner = static_cast<float>(-margin);
  const PinholeGrid grid = {corner, corner, static_cast<float>(samples),
                            (view.width + 2 * margin) * samples,
                            (view.height + 2 * margin) * samples};
  const View fine = grid.ViewFrom(view);
  const Rays rays = DrawIds(drawing, fine, ids);

  ink.Start(view.width, view.height, static_cast<float>(radius),
            drawing.viewport.pipeline.antialias != Antialias::kNone);
  const float size = 1 / grid.scale;
  FindBoundaries({ids, drawing.subject.drawables.list, EyeOf(fine), rays, fine.pixel_scale},
                 outline.crease_degrees, [&](const Dash& dash) {
                   ink.Add({{corner + dash.middle.x * size, corner + dash.middle.y * size},
                            {dash.half.x * size, dash.half.y * size}});
                 });
}

}  // namespace

std::optional<Pass> OutlinePass(const Subject& subject) {
  if (!subject.scene.outline) return std::nullopt;
  const auto run = [outline = *subject.scene.outline, ids = Image<uint32_t>(),
                    ink = Ink()](Drawing& drawing) mutable {
    FindInk(drawing, outline, ids, ink);
    drawing.values.Lend(ink);
  };
  return Pass{.stage = "effects", .writes = {ResourceOf<Ink>()}, .run = run};
}

std::optional<Pass> InkPass(const Subject& subject, Channel image) {
  if (!subject.scene.outline) return std::nullopt;
  return Pass{.reads = {image, ResourceOf<Ink>()},
              .writes = {image},
              .run = [image, color = subject.scene.outline->color](Drawing& drawing) {
                drawing.values.Get<Ink>().Paint(color, ColorsOf(image, drawing.frame));
              }};
}

}  // namespace rasterd
