#include "core/trace/paths.h"

#include <algorithm>
#include <cmath>

#include "core/shade/effects/background.h"
#include "core/shade/pbr/transmission.h"

namespace rasterd {

TracedView::TracedView(const LitScene& lit_scene, const ShadeFrame& raster, bool background_varies)
    : scene(lit_scene),
      frame(raster),
      exposure(static_cast<float>(raster.scene.look.exposure)),
      brightest(8 * std::sqrt(static_cast<float>(raster.scene.look.samples)) /
                std::max(exposure, 1e-30F)),
      glass_shows_background(!ShowsEnvironment(raster.scene) || raster.scene.background_image),
      open(background_varies ? 1 : 1 - raster.scene.background.a),
      page(raster.scene.background_image || raster.scene.background.a == 1 ? 1 : kPageShare) {
  frame.from_world = scene.rays.from_world;
}

void Wave::Grow() {
  rays.resize(2 * size + kRunLength);
  paths.resize(rays.size());
}

}  // namespace rasterd
