#pragma once
#include <array>
#include <map>
#include <span>

#include "core/image/tga_canvas.h"
#include "core/import/threemf/resources.h"

namespace rasterd {

// A triangle with several layers of colours and textures.
struct LayeredTriangle {
  const PropertyGroup* group;
  std::array<uint32_t, 3> entries;

  [[nodiscard]] bool HasTexture() const;
};

// The colour at a corner of a triangle that has no texture.
Color FlattenedColor(const Resources& resources, const LayeredTriangle& triangle, size_t corner);

// A material has one base colour texture, and layers have many, each with its own coordinates. So
// every layered triangle is painted into a cell of one new image.
class LayerPainter {
 public:
  explicit LayerPainter(Warnings& warnings) : warnings_(warnings) {}

  // Appends three texture coordinates for each triangle to `uvs`.
  TextureMap Paint(const Resources& resources, std::span<const LayeredTriangle> triangles,
                   Buffer<Vec2f>& uvs);

 private:
  Warnings& warnings_;
  std::map<const EncodedImage*, TgaCanvas> decoded_;
  uint64_t bytes_ = 0;
};

}  // namespace rasterd
