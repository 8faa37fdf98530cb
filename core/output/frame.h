#pragma once
#include <bitset>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/image/image.h"
#include "core/math/color.h"
#include "core/math/vector.h"
#include "core/output/gpu/diff.h"
#include "core/raster/stats.h"

namespace rasterd {

// The per-pixel images that the pipeline can fill.
enum class Channel {
  kColor,
  kDepth,
  kNormal,
  kObjectId,
  kTriangleId,
  kVertices,
  kClip,
  kCull,
  kWireframe,
  kBins,
  kBlocks,
  kOverdraw,
  kZbuffer,
  kBarycentric,
  kUv,
  kMip,
  kAlbedo,
  kGpu,  // and the difference from it; needs kColor
  kCount,
};
using Channels = std::bitset<static_cast<size_t>(Channel::kCount)>;

constexpr Channels Only(Channel channel) { return {1ULL << static_cast<int>(channel)}; }
inline bool Has(Channels channels, Channel channel) { return (channels & Only(channel)).any(); }

struct StageTime {
  std::string_view stage;
  double ms;
};

// The bits of a pixel of Frame::clip and Frame::cull. Each says that a triangle of that fate covers
// the pixel's centre or, for kNoSample, lies in the pixel.
namespace fate_bit {

inline constexpr uint8_t kWhole = 1;
inline constexpr uint8_t kCut = 2;
inline constexpr uint8_t kDropped = 4;

inline constexpr uint8_t kKept = 1;
inline constexpr uint8_t kFacedAway = 2;
inline constexpr uint8_t kNoSample = 4;

inline constexpr uint8_t kAll = 7;
// The same bits, shifted by this, outline the triangles that are large enough to be told apart.
inline constexpr int kOutlineShift = 4;

}  // namespace fate_bit

// How many opaque triangles met each end in one block, as BlockCounts names them.
struct BlockTally {
  uint32_t accepted, tested, rejected, hidden;

  bool operator==(const BlockTally&) const = default;
};

// In Frame::mip, where no texture is read.
inline constexpr float kNoMipLevel = -1;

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

  Image<uint32_t> vertices;  // how many land in the pixel
  Image<uint8_t> clip;
  Image<uint8_t> cull;
  Image<uint8_t> wireframe;  // 1 on an edge
  int tile_bits = 0;
  Image<uint32_t> bins;  // one value for each tile, which is 1 << tile_bits pixels wide
  int block_bits = 0;
  Image<BlockTally> blocks;  // likewise
  Image<uint32_t> overdraw;
  Image<float> zbuffer;  // from -1 to kFarDepth, as the tiles hold it
  Image<Vec3f> barycentric;
  Image<Vec2f> uv;
  Image<float> mip;
  Image<Vec3f> albedo;  // linear light

  Image<Rgba8> gpu;
  Image<Rgba8> diff;
  DiffCounts diff_counts;
};

}  // namespace rasterd
