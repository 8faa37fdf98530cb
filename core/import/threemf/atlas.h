#pragma once
#include <functional>
#include <string>

#include "core/scene/material.h"

namespace rasterd {

// An image in which each triangle has a square cell of its own.
class TriangleAtlas {
 public:
  // The colour of a triangle at the weights of its corners. Past its far side, the first weight is
  // negative. Called from several threads.
  using Painter = std::function<Rgba8(size_t triangle, Vec3f weights)>;

  static const size_t kMostTriangles;

  // For at least one triangle. Cells shrink, down to four texels, to keep within `usual_side`.
  TriangleAtlas(size_t triangles, size_t usual_side, size_t largest_cell);

  [[nodiscard]] size_t ByteCount() const { return sizeof(Rgba8) * Width() * Height(); }
  [[nodiscard]] TextureMap Paint(std::string name, const Painter& painter) const;
  [[nodiscard]] Vec2f UvOf(size_t triangle, size_t corner) const;

 private:
  [[nodiscard]] size_t Width() const { return columns_ * cell_; }
  [[nodiscard]] size_t Height() const { return (triangles_ + columns_ - 1) / columns_ * cell_; }

  size_t triangles_;
  size_t columns_;
  size_t cell_;
};

}  // namespace rasterd
