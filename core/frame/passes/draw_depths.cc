#include "core/frame/passes/draw_depths.h"

#include "core/shade/effects/depth_image.h"

namespace rasterd {

Rays DrawDepths(Drawing& drawing, const Drawables& drawables, const View& view,
                Image<float>& depths) {
  const Viewport viewport(view, {.antialias = Antialias::kNone});
  ShadeFrame shading =
      MakeShadeFrame(drawing.subject.scene, drawables, viewport, Translation(-EyeOf(view)));
  // These depths shade the colour, which the scene's own value leaves alone.
  shading.surface_alpha = kUsualSurfaceAlpha;
  const Rays rays(viewport, shading.from_world);
  const DepthConverter converter(viewport, rays);
  depths.Resize(view.width, view.height);
  const auto draw = [&](TileWorker& worker) {
    DrawNearest(shading, worker);
    TilePixels<float> values;
    converter.Convert(worker.tile, values);
    CopyToImage(worker.tile, values.data(), depths);
  };
  drawing.tiles.Run(viewport, drawing.geometry.Run(drawables.list, viewport, {}), draw,
                    [&](const Box& pixels) { FillBox(pixels, kNoDepth, depths); });
  return rays;
}

}  // namespace rasterd
