#include "core/import/colors.h"

#include <algorithm>
#include <cmath>

#include "core/scene/vertices.h"

namespace rasterd {
namespace {

uint8_t Round(float value) {
  return value > 0 ? static_cast<uint8_t>(std::lrint(std::min(value, 255.0F))) : 0;
}

float ScaleFor(float largest) {
  constexpr float kRoundedOne = 1.001F;
  return largest > kRoundedOne ? 1 : 255;
}

}  // namespace

Buffer<Rgba8> QuantizeColors(std::span<const Vec4f> colors) {
  float brightest = 0;
  float most_opaque = 0;
  for (const Vec4f& color : colors) {
    brightest = std::max({brightest, color.x, color.y, color.z});
    most_opaque = std::max(most_opaque, color.w);
  }
  const float scale = ScaleFor(brightest);
  const float alpha_scale = ScaleFor(most_opaque);
  return MakeBuffer(colors.size(), [&](size_t i) {
    const Vec4f color = colors[i];
    return Rgba8{Round(color.x * scale), Round(color.y * scale), Round(color.z * scale),
                 most_opaque > 0 ? Round(color.w * alpha_scale) : uint8_t{255}};
  });
}

Buffer<Color> LinearColors(std::span<const Rgba8> colors) {
  return MakeBuffer(colors.size(), [&](size_t i) { return ColorFromSrgb(colors[i]); });
}

}  // namespace rasterd
