#pragma once
#include <optional>
#include <vector>

#include "core/frame/tile_workers.h"
#include "core/raster/geometry.h"
#include "core/shade/effects/ground_shadow.h"
#include "core/shade/pbr/pbr_frame.h"
#include "core/shade/shade_frame.h"

namespace rasterd {

// The passes around a colour image: depths for ambient occlusion and the ground shadow, the
// backdrop of glass, and a background that varies. Each runs only if the scene needs it.
class LookPasses {
 public:
  // All must outlive it. It borrows the memory of `geometry` and `tiles`.
  LookPasses(const Scene& scene, const Pipeline& pipeline, const Drawables& all, Geometry& geometry,
             TilePass& tiles);

  // Runs the passes that come first, and completes `color_pass`, which is that of `view`. It
  // overwrites the geometry's bins, and `image`, which must have the view's size.
  void Prepare(const View& view, ShadeFrame& color_pass, Image<Rgba8>& image);

  // The colour to resolve the tiles over.
  [[nodiscard]] Color ResolveBackground() const;

  // Paints the rest of the background.
  void Finish(Image<Rgba8>& image) const;

 private:
  [[nodiscard]] bool HasPaintedBackground() const;
  [[nodiscard]] const Drawables& Solid() const { return solid_ ? *solid_ : all_; }
  void PrepareScene();
  Rays DrawDepths(const Drawables& drawables, const View& view);
  void DrawBackdrop(const ShadeFrame& color_pass, Image<Rgba8>& image);

  const Scene& scene_;
  const Pipeline& pipeline_;
  const Drawables& all_;
  Geometry& geometry_;
  TilePass& tiles_;

  // These do not depend on the camera.
  bool scene_is_prepared_ = false;
  bool occludes_ = false;
  std::vector<Item> solid_items_;
  std::optional<Drawables> solid_;  // all but the glass, if there is any
  std::optional<GroundShadow> shadow_;

  Vec3 eye_{};
  Image<float> depths_;
  OcclusionMap occlusion_;
  std::optional<PbrFrame> pbr_;
};

}  // namespace rasterd
