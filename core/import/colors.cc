#include "core/import/colors.h"

#include <algorithm>
#include <cmath>

#include "core/mesh/vertices.h"

namespace rasterd {
namespace {

uint8_t Round(float value) {
  return value < 255 ? static_cast<uint8_t>(std::lrint(std::max(value, 0.0F))) : 255;
}

}  // namespace

Buffer<Rgba8> QuantizeColors(std::span<const Vec3f> colors) {
  constexpr float kRoundedOne = 1.001F;
  const bool are_bytes = std::ranges::any_of(colors, [](Vec3f color) {
    return color.x > kRoundedOne || color.y > kRoundedOne || color.z > kRoundedOne;
  });
  return MakeBuffer(colors.size(), [&](size_t i) {
    const Vec3f color = colors[i] * (are_bytes ? 1.0F : 255.0F);
    return Rgba8{Round(color.x), Round(color.y), Round(color.z), 255};
  });
}

Buffer<Color> LinearColors(std::span<const Rgba8> colors) {
  return MakeBuffer(colors.size(), [&](size_t i) { return ColorFromSrgb(colors[i]); });
}

}  // namespace rasterd
