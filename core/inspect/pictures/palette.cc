#include "core/inspect/pictures/palette.h"

#include <algorithm>
#include <array>

#include "core/scene/colormap_tables.h"

namespace rasterd {
namespace {

// Straight between nine of the map's colours, as stored goldens have it.
constexpr auto kRamp = [] {
  const auto color_of = [](int stop) {
    return ColorInTable(colormap_table::kViridis, std::min(32 * stop, 255));
  };
  std::array<Rgba8, 256> ramp{};
  for (int code = 0; code < 256; ++code) {
    const int stop = std::min(code * 8 / 255, 7);
    ramp[code] = Mix(color_of(stop), color_of(stop + 1), code * 8 - stop * 255);
  }
  return ramp;
}();

}  // namespace

Rgba8 Ramp(float position) { return kRamp[ToCode(position)]; }

}  // namespace rasterd
