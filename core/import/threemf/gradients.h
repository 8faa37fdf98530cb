#pragma once
#include <array>
#include <span>

#include "core/scene/material.h"

// 3MF mixes the colours of a triangle's corners in sRGB, but vertex colours are mixed in linear
// light. Where the difference would show, the triangle gets a texture, which is filtered in sRGB.
namespace rasterd {

using Gradient = std::array<Color, 3>;

// Whether the two ways of mixing differ by more than about two steps of 255.
bool IsSteep(const Gradient& gradient);

// Opaque. The weights may be negative.
Rgba8 MixSrgb(const std::array<Rgba8, 3>& corners, Vec3f weights);
std::array<Rgba8, 3> SrgbCornersOf(const Gradient& gradient);

// Appends three texture coordinates for each gradient to `uvs`. Equal ones share their texels.
TextureMap PaintGradients(std::span<const std::array<Rgba8, 3>> gradients, Buffer<Vec2f>& uvs);

}  // namespace rasterd
