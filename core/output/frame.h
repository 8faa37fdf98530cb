#pragma once
#include <bitset>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/image/image.h"
#include "core/math/color.h"
#include "core/math/vector.h"
#include "core/raster/stats.h"

namespace rasterd {

// The per-pixel images that the pipeline can fill.
enum class Channel {
  kColor,
  kDepth,
  kNormal,
  kObjectId,
  kTriangleId,
  kCount,
};
using Channels = std::bitset<static_cast<size_t>(Channel::kCount)>;

constexpr Channels Only(Channel channel) { return {1ULL << static_cast<int>(channel)}; }
inline bool Has(Channels channels, Channel channel) { return (channels & Only(channel)).any(); }

struct StageTime {
  std::string_view stage;
  double ms;
};

// What one run of the pipeline leaves. An image that was not asked for is empty.
struct Frame {
  int width = 0;
  int height = 0;
  GeometryStats stats;
  bool anything_drawn = false;
  std::vector<StageTime> times;

  Image<Rgba8> color;
  Image<float> depth;
  Image<Vec3f> normal;
  Image<uint32_t> object_id;
  Image<uint32_t> triangle_id;
};

}  // namespace rasterd
