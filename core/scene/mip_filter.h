#pragma once
#include <cstddef>
#include <span>

#include "core/scene/texture.h"

namespace rasterd {

// One level of a Texture.
struct MipLevel {
  Rgba8* texels;
  int width;
  int height;

  [[nodiscard]] Rgba8* Row(size_t y) const { return texels + y * (width + 1); }
};

// Makes row `y` of the level below `from`, by averaging the area that each new texel covers.
void HalveRow(const MipLevel& from, ColorSpace space, AlphaUse alpha, int y, std::span<Rgba8> out);

}  // namespace rasterd
