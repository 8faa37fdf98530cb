#pragma once
#include "core/base/buffer.h"
#include "core/math/vector.h"
#include "core/scene/colormap.h"

namespace rasterd {

// An object's `scalars`, `colormap` and `range`.
struct VertexScalars {
  // The texture coordinates that carry them, which leaves a mesh its own first set.
  static constexpr int kUvSet = 1;

  Colormap colormap = Colormap::kViridis;
  // For each vertex of a model, its place in the colour map. An inline mesh holds its own already,
  // since making its normals renumbers its vertices.
  Buffer<Vec2f> uvs;
};

}  // namespace rasterd
