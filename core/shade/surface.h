#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "core/raster/pipeline.h"
#include "core/scene/scene.h"

namespace rasterd {

// Up to three values that are interpolated across a primitive.
enum class Varying {
  kNormal,     // in the shading space, on the viewer's side; not of unit length
  kPosition,   // in the shading space; always perspective-correct
  kTangent,    // in the shading space, to the right in the normal map; not of unit length
  kBitangent,  // likewise, upwards in it
  kUv0,
  kUv1,
  kColor,
  kAlpha,        // of the vertex colour
  kLight,        // that reaches each vertex
  kBarycentric,  // the weights of the mesh's vertices, even on a cut triangle
  kCount,
};

// A set of them.
using Varyings = uint32_t;
constexpr Varyings Only(Varying varying) { return 1U << static_cast<int>(varying); }

constexpr Varying UvsOf(const TextureMap& map) {
  return map.uv_set == 0 ? Varying::kUv0 : Varying::kUv1;
}

// All that decides how a fragment is shaded. Fragments of one surface are shaded together.
struct Surface {
  const Material* material;
  Shading shading;
  bool vertex_colors;
  Varyings for_base_color;
  Varyings for_shading;  // includes those

  [[nodiscard]] bool HasAlpha() const { return material->alpha_mode != AlphaMode::kOpaque; }
};

// The distinct surfaces of a scene's items, which must outlive it.
struct SurfaceTable {
  SurfaceTable(std::span<const Item> items, Shading shading);

  std::vector<Surface> surfaces;
  std::vector<uint32_t> of_item;
};

}  // namespace rasterd
