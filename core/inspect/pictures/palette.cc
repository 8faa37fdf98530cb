#include "core/inspect/pictures/palette.h"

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

}  // namespace rasterd
