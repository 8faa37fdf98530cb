#include "core/output/pictures/palette.h"

#include <algorithm>
#include <array>

namespace rasterd {
namespace {

constexpr auto kRamp = [] {
  constexpr std::array<Rgba8, 9> kStops = {{{68, 1, 84, 255},
                                            {71, 45, 123, 255},
                                            {59, 82, 139, 255},
                                            {44, 114, 142, 255},
                                            {33, 145, 140, 255},
                                            {40, 174, 128, 255},
                                            {94, 201, 98, 255},
                                            {173, 220, 48, 255},
                                            {253, 231, 37, 255}}};
  std::array<Rgba8, 256> ramp{};
  for (int code = 0; code < 256; ++code) {
    const int stop = std::min(code * 8 / 255, 7);
    ramp[code] = Mix(kStops[stop], kStops[stop + 1], code * 8 - stop * 255);
  }
  return ramp;
}();

}  // namespace

Rgba8 Ramp(float position) { return kRamp[ToCode(position)]; }

Rgba8 ToSrgb8(Vec3f linear) {
  static const auto least_of_code = [] {
    std::array<float, 256> least{};
    for (int code = 1; code < 256; ++code) {
      least[code] = static_cast<float>(SrgbToLinear((code - 0.5) / 255));
    }
    return least;
  }();
  const auto encode = [](float value) {
    int code = 0;
    for (int step = 128; step > 0; step /= 2)
      code += value >= least_of_code[code + step] ? step : 0;
    return static_cast<uint8_t>(code);
  };
  return {encode(linear.x), encode(linear.y), encode(linear.z), 255};
}

}  // namespace rasterd
