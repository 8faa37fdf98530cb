#pragma once
#include <any>
#include <bitset>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "core/compare/diff.h"
#include "core/image/image.h"
#include "core/math/color.h"
#include "core/math/vector.h"
#include "core/raster/stats.h"

namespace rasterd {

// The images that the main pass fills.
enum class Channel {
  kColor,
  kDepth,
  kNormal,
  kObjectId,
  kTriangleId,
  kGpu,  // and the difference from it; needs kColor
  kCount,
};

// A bit for each Channel, and then one for each stage in stages/stages.h.
using Channels = std::bitset<64>;

constexpr Channels Only(Channel channel) { return {1ULL << static_cast<int>(channel)}; }
inline bool Has(Channels channels, Channel channel) { return (channels & Only(channel)).any(); }

struct StageTime {
  std::string_view stage;
  double ms;
};

template <class T>
struct Stage;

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

  std::map<std::string_view, std::any> stages;  // the images that were asked for, by name
  int tile_bits = 0;                            // a tile is 1 << tile_bits pixels wide
  int block_bits = 0;                           // likewise

  Image<Rgba8> gpu;
  Image<Rgba8> diff;
  DiffCounts diff_counts;

  // The stage must have been asked for.
  template <class T>
  Image<T>& operator[](const Stage<T>& stage) {
    return std::any_cast<Image<T>&>(stages.at(stage.name));
  }
  template <class T>
  const Image<T>& operator[](const Stage<T>& stage) const {
    return std::any_cast<const Image<T>&>(stages.at(stage.name));
  }
};

}  // namespace rasterd
