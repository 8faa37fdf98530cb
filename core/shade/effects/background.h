#pragma once
#include "core/image/image.h"
#include "core/math/color.h"
#include "core/scene/lens.h"
#include "core/shade/effects/ground_shadow.h"
#include "core/shade/pbr/pbr_frame.h"

namespace rasterd {

// Of a frame that a lens will bend. A background image is not bent, so it is drawn bent back.
struct BeforeLens {
  const Lens& lens;
  PinholeGrid grid;
};

// A background that varies over the image: the scene's colour, image or environment, with a shadow.
struct Backdrop {
  const Scene& scene;
  const PbrFrame& pbr;
  Vec3 eye;                    // the origin of the rays' space, in the world
  const GroundShadow* shadow;  // these two may be null
  const BeforeLens* before_lens = nullptr;
};

inline bool ShowsEnvironment(const Scene& scene) {
  return scene.environment_as_background && scene.look.environment != EnvironmentKind::kNone;
}

// Whether it does even without a shadow.
inline bool BackgroundVaries(const Scene& scene) {
  return scene.background_image || ShowsEnvironment(scene);
}

// Puts it behind an image that was resolved over nothing.
void PaintBackground(const Backdrop& background, Image<Rgba8>& image);

// Multiplies the colours by alpha, in linear light.
void Premultiply(Image<Rgba8>& image);

}  // namespace rasterd
