#pragma once
#include <optional>
#include <vector>

#include "core/frame/pass.h"
#include "core/shade/effects/background.h"

namespace rasterd {

// The finished picture of all but the glass, which is what glass shows.
struct GlassBackdrop {
  TextureMap map;
  Mat4 to_clip;  // as Rays::to_clip
};

// All that gives a view's surfaces and background their colours.
struct Lighting {
  // From the effects that have been drawn so far.
  Lighting(const Drawing& drawing, const Drawables& drawables);
  Lighting(const Lighting&) = delete;
  Lighting& operator=(const Lighting&) = delete;

  // What the constructor looks for.
  static std::vector<Resource> Effects();

  ShadeFrame shading;
  std::optional<PbrFrame> pbr;
  Color behind_tiles;                         // the colour to resolve the tiles over
  std::optional<Backdrop> varied_background;  // to paint behind that
};

}  // namespace rasterd
