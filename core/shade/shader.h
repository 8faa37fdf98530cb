#pragma once
#include "core/shade/planes.h"
#include "core/shade/run.h"
#include "core/shade/shade_frame.h"
#include "core/shade/surface.h"

namespace rasterd {

// What a run is shaded with.
struct ShadeInputs {
  const ShadeFrame& frame;
  const Tile& tile;
  const Planes& planes;
  const Surface& surface;
  const Run& run;
  const Lanes<uint32_t>* items = nullptr;  // of each point, if the slots are not the tile's
};

// Takes the place of the built-in filter for the base colour's texture.
class BaseTextureReader {
 public:
  virtual ~BaseTextureReader() = default;

  // The material's factor times its texture, in linear light.
  virtual void Read(const ShadeInputs& inputs, RunColors& out) const = 0;
};

// The factor times the texture times the vertex colour. Alpha is 1 on an opaque surface. Needs the
// planes of Surface::for_base_color.
void FindBaseColors(const ShadeInputs& inputs, RunColors& out);

// The colour that the surface shows, premultiplied by alpha. That is 1 unless light passes through
// the surface itself: coverage and blending are the caller's. Needs the planes of ShadingVaryings.
void Shade(const ShadeInputs& inputs, RunColors& out);

inline VaryingChoice ShadingVaryings(const ShadeFrame& frame) {
  return {&Surface::for_shading, (frame.lights.need_positions ? Only(Varying::kPosition) : 0) |
                                     (frame.lights.have_shadows ? Only(Varying::kNormal) : 0)};
}

}  // namespace rasterd
