#pragma once
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/image/image.h"
#include "core/math/color.h"

namespace rasterd {

// Why a pixel differs from the driver's: the first stage at which the two sides part.
enum class Cause : uint8_t { kCoverage, kVisibility, kInterpolation, kFiltering };
inline constexpr std::array<std::string_view, 4> kCauseNames = {"coverage", "visibility",
                                                                "interpolation", "filtering"};

struct DiffCounts {
  uint64_t pixels = 0;
  int max = 0;  // of one channel
  std::string renderer;
  std::array<uint64_t, kCauseNames.size()> by_cause{};
};

// The largest difference in one channel.
int Distance(Rgba8 a, Rgba8 b);

// What the driver's pass finds out for the diff's.
struct Causes {
  Image<Cause> by_pixel;  // read only where the pixels differ
  std::string renderer;
};

}  // namespace rasterd
