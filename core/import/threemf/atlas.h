#pragma once
#include <functional>
#include <span>
#include <string_view>

#include "core/scene/material.h"

namespace rasterd {

// An image in which each triangle has a square cell of its own.
class TriangleAtlas {
 public:
  static const size_t kMostTriangles;

  // For at least one triangle. Cells shrink, down to four texels, to keep within `usual_side`.
  TriangleAtlas(size_t triangles, size_t usual_side, size_t largest_cell);

  [[nodiscard]] size_t ByteCount() const { return sizeof(Rgba8) * Width() * Height(); }
  [[nodiscard]] Vec2f UvOf(size_t triangle, size_t corner) const;

  // color_at(triangle, weights) gives the Rgba8 at the weights of a triangle's corners. Past its
  // far side, the first weight is negative. It is called from several threads.
  template <class ColorAt>
  [[nodiscard]] TextureMap Paint(std::string_view name, const ColorAt& color_at) const {
    return PaintRows(name, [&](size_t triangle, float c, std::span<Rgba8> row) {
      for (size_t x = 0; x < row.size(); ++x) {
        const float b = static_cast<float>(x) / static_cast<float>(row.size() - 1);
        row[x] = color_at(triangle, Vec3f{1 - b - c, b, c});
      }
    });
  }

 private:
  // Fills one row of a cell, along which the third corner has the weight `c`.
  using RowPainter = std::function<void(size_t triangle, float c, std::span<Rgba8> row)>;

  [[nodiscard]] TextureMap PaintRows(std::string_view name, const RowPainter& painter) const;
  [[nodiscard]] size_t Width() const { return columns_ * cell_; }
  [[nodiscard]] size_t Height() const { return (triangles_ + columns_ - 1) / columns_ * cell_; }

  size_t triangles_;
  size_t columns_;
  size_t cell_;
};

}  // namespace rasterd
