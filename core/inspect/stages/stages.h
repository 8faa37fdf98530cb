#pragma once
#include <cstdint>

#include "core/inspect/stages/stage.h"

// The one table of stage buffers. Each is defined, with its recording and its picture, in a file of
// this folder.
namespace rasterd {

// How many opaque triangles met each end in one block, as BlockCounts names them.
struct BlockTally {
  uint32_t accepted, tested, rejected, hidden;
  bool operator==(const BlockTally&) const = default;
};

namespace stage {
extern const Stage<uint32_t> kVertices;  // how many land in the pixel
extern const Stage<uint8_t> kClip;       // these two hold the bits of fates.h
extern const Stage<uint8_t> kCull;
extern const Stage<uint8_t> kWireframe;  // 1 on an edge
extern const Stage<uint32_t> kBins;
extern const Stage<BlockTally> kBlocks;
extern const Stage<uint32_t> kOverdraw;
extern const Stage<float> kZbuffer;  // from -1 to kFarDepth, as the tiles hold it
extern const Stage<Vec3f> kBarycentric;
extern const Stage<Vec2f> kUv;
extern const Stage<float> kMip;     // kNoMipLevel where no texture is read
extern const Stage<Vec3f> kAlbedo;  // linear light
}  // namespace stage

template <class Visit>
void ForEachStage(const Visit& visit) {
  using namespace stage;
  const auto visit_each = [&](const auto&... stages) { (visit(stages), ...); };
  visit_each(kVertices, kClip, kCull, kWireframe, kBins, kBlocks, kOverdraw, kZbuffer, kBarycentric,
             kUv, kMip, kAlbedo);
}

template <class T>
Channels Only(const Stage<T>& wanted) {
  Channels channels;
  auto bit = static_cast<size_t>(Channel::kCount);
  ForEachStage([&](const auto& stage) { channels.set(bit++, stage.name == wanted.name); });
  return channels;
}

template <class T>
bool Has(Channels channels, const Stage<T>& stage) {
  return (channels & Only(stage)).any();
}

}  // namespace rasterd
