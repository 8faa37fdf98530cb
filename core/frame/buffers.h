#pragma once
#include <bitset>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "core/frame/stage_values.h"
#include "core/image/image.h"
#include "core/math/color.h"
#include "core/math/vector.h"
#include "core/raster/primitive.h"

// The images of a frame. Each has a Channel, a member of Buffers and a row of kBufferTable, and the
// rest of the program learns about it from that row.
namespace rasterd {

enum class Channel {
  kColor,
  kDepth,
  kNormal,
  kObjectId,
  kTriangleId,
  kFaceId,
  kPosition,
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
  kGpu,
  kDiff,
  kMasks,  // no image, and so no row: Frame::findings gets the ObjectMasks
  kCount,
};

using Channels = std::bitset<static_cast<size_t>(Channel::kCount)>;

constexpr Channels Only(Channel channel) { return {1ULL << static_cast<int>(channel)}; }
inline bool Has(Channels channels, Channel channel) {
  return channels[static_cast<size_t>(channel)];
}

// An image that nothing asked for is empty.
struct Buffers {
  int width = 0;
  int height = 0;
  int tile_bits = 0;   // a tile is 1 << tile_bits pixels wide
  int block_bits = 0;  // likewise

  Image<Rgba8> color;
  Image<float> depth;
  Image<Vec3f> normal;
  Image<uint32_t> object_id;
  Image<uint32_t> triangle_id;
  Image<uint32_t> face_id;
  Image<Vec3f> position;     // in the coordinates of the object's file
  Image<uint32_t> vertices;  // how many land in the pixel
  Image<uint8_t> clip;       // these two hold fate_bits
  Image<uint8_t> cull;
  Image<uint8_t> wireframe;  // 1 on an edge
  Image<uint32_t> bins;
  Image<BlockTally> blocks;
  Image<uint32_t> overdraw;
  Image<float> zbuffer;  // from -1 to kFarDepth, as the tiles hold it
  Image<Vec3f> barycentric;
  Image<Vec2f> uv;
  Image<float> mip;
  Image<Vec3f> albedo;  // linear light
  Image<Rgba8> gpu;
  Image<Rgba8> diff;
};

// What one value of an image stands for.
enum class Cell { kPixel, kBlock, kTile };

enum class BufferKind {
  kResult,      // has encoders of its own
  kStage,       // shows what the pipeline did, as NAME.png and NAME.npy
  kStageMarks,  // likewise, but its pass only marks some cells, so it is cleared first
};

template <class T>
struct BufferRow {
  Channel channel;
  std::string_view name;
  Image<T> Buffers::*image;
  BufferKind kind = BufferKind::kResult;
  Cell cell = Cell::kPixel;
  T empty{};                        // where nothing is drawn
  T (*to_npy)(T stored) = nullptr;  // if NAME.npy does not hold the values as they are stored
};

inline constexpr std::tuple kBufferTable = [] {
  using enum Channel;
  using enum BufferKind;
  using enum Cell;
  using B = Buffers;
  return std::tuple{
      BufferRow<Rgba8>{kColor, "color", &B::color},
      BufferRow<float>{kDepth, "depth", &B::depth},
      BufferRow<Vec3f>{kNormal, "normal", &B::normal},
      BufferRow<uint32_t>{kObjectId, "object_id", &B::object_id},
      BufferRow<uint32_t>{kTriangleId, "triangle_id", &B::triangle_id},
      BufferRow<uint32_t>{kFaceId, "face_id", &B::face_id},
      BufferRow<Vec3f>{kPosition, "position", &B::position},
      BufferRow<uint32_t>{kVertices, "vertices", &B::vertices, kStageMarks},
      BufferRow<uint8_t>{kClip, "clip", &B::clip, kStageMarks, kPixel, 0, WithoutOutlines},
      BufferRow<uint8_t>{kCull, "cull", &B::cull, kStageMarks, kPixel, 0, WithoutOutlines},
      BufferRow<uint8_t>{kWireframe, "wireframe", &B::wireframe, kStageMarks},
      BufferRow<uint32_t>{kBins, "bins", &B::bins, kStage, kTile},
      BufferRow<BlockTally>{kBlocks, "blocks", &B::blocks, kStage, kBlock},
      BufferRow<uint32_t>{kOverdraw, "overdraw", &B::overdraw, kStage},
      BufferRow<float>{kZbuffer, "zbuffer", &B::zbuffer, kStage, kPixel, kFarDepth, ToWindowDepth},
      BufferRow<Vec3f>{kBarycentric, "barycentric", &B::barycentric, kStage},
      BufferRow<Vec2f>{kUv, "uv", &B::uv, kStage},
      BufferRow<float>{kMip, "mip", &B::mip, kStage, kPixel, kNoMipLevel},
      BufferRow<Vec3f>{kAlbedo, "albedo", &B::albedo, kStage},
      BufferRow<Rgba8>{kGpu, "gpu", &B::gpu},
      BufferRow<Rgba8>{kDiff, "diff", &B::diff},
  };
}();
static_assert(std::tuple_size_v<decltype(kBufferTable)> == static_cast<size_t>(Channel::kMasks));

// Calls visit(row) for each of these channels, in the table's order.
template <class Visit>
void ForEachBuffer(Channels channels, const Visit& visit) {
  const auto visit_if_chosen = [&](const auto& row) {
    if (Has(channels, row.channel)) visit(row);
  };
  std::apply([&](const auto&... rows) { (visit_if_chosen(rows), ...); }, kBufferTable);
}

// A cell is 1 << CellBits pixels wide.
inline int CellBits(Cell cell, const Buffers& buffers) {
  return cell == Cell::kTile ? buffers.tile_bits : cell == Cell::kBlock ? buffers.block_bits : 0;
}

std::string_view NameOf(Channel channel);

// The channel must hold colours.
Image<Rgba8>& ColorsOf(Channel channel, Buffers& buffers);

Channels ChannelsOf(BufferKind kind);

// The size of these images. Blocks and tiles count as with four samples, when they are smallest.
uint64_t BytesOfBuffers(Channels channels, int width, int height);

struct Viewport;

// Sizes these images for the viewport, and frees the others. Throws if the stage buffers would take
// too much memory.
void ResizeBuffers(Channels channels, const Viewport& viewport, Buffers& buffers);

// Gives the cells of these pixels their rows' empty values.
void ClearBuffers(Channels channels, const Box& pixels, Buffers& buffers);

}  // namespace rasterd
