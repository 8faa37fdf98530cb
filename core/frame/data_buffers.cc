#include "core/frame/data_buffers.h"

#include "core/raster/tile_pixels.h"
#include "core/shade/geometry_values.h"

namespace rasterd {
namespace {

template <class Visit>
void ForEachDataImage(Frame& frame, const Visit& visit) {
  visit(Channel::kDepth, frame.depth);
  visit(Channel::kNormal, frame.normal);
  visit(Channel::kObjectId, frame.object_id);
  visit(Channel::kTriangleId, frame.triangle_id);
}

// At 1080p, depth, normals and ids together are larger than most caches.
Caching CachingOf(const Frame& frame) {
  constexpr int kManyPixels = 1 << 20;
  return frame.width * frame.height > kManyPixels ? Caching::kBypass : Caching::kKeep;
}

// Fills an image with one value for each primitive.
template <class ValueOf>
void FillBySlot(const Tile& tile, std::span<const Slot> seen, const ValueOf& value_of,
                Caching caching, Image<uint32_t>& image) {
  if (image.IsEmpty()) return;
  Buffer<uint32_t> by_slot(tile.primitives.size());
  by_slot[kEmptySlot] = 0;
  for (const Slot slot : seen) by_slot[slot] = value_of(*tile.primitives[slot]);
  TilePixels<uint32_t> values;
  LookUpSlots(tile, by_slot.data(), values);
  CopyToImage(tile, values.data(), image, caching);
}

}  // namespace

Channels DataChannels() {
  Channels channels;
  Frame frame;
  ForEachDataImage(frame, [&](Channel channel, auto& /*image*/) { channels |= Only(channel); });
  return channels;
}

void ResizeDataBuffers(Channels channels, Frame& frame) {
  ForEachDataImage(frame, [&](Channel channel, auto& image) {
    if (Has(channels, channel)) {
      image.Resize(frame.width, frame.height);
    } else {
      image = {};
    }
  });
}

void DrawCentres(const ShadeFrame& pass, bool colour_was_drawn, TileWorker& worker) {
  const SampleLayout* centres = &LayoutOf(Antialias::kNone);
  if (colour_was_drawn && worker.tile.layout == centres && !worker.layers.HasBlended()) return;
  worker.tile.layout = centres;
  DrawOpaque(worker.tile);
  worker.layers.Draw(pass, Blending::kAsMask, worker.tile, worker.scratch);
}

bool FillDataBuffers(const ShadeFrame& pass, float depth_sign, TileWorker& worker, Frame& frame) {
  const Tile& tile = worker.tile;
  ShadeScratch& scratch = worker.scratch;
  const Caching caching = CachingOf(frame);
  FindFragments(tile, scratch.fragments);
  const std::span<const Slot> seen = scratch.seen.Find(tile, scratch.fragments);
  const Varyings varyings = (frame.depth.IsEmpty() ? 0 : Only(Varying::kPosition)) |
                            (frame.normal.IsEmpty() ? 0 : Only(Varying::kNormal));
  scratch.planes.SetUp(pass, tile, seen, {nullptr, varyings});

  if (!frame.depth.IsEmpty()) {
    TilePixels<float> depths;
    FindDepths(tile, scratch.planes, depth_sign, depths);
    CopyToImage(tile, depths.data(), frame.depth, caching);
  }
  if (!frame.normal.IsEmpty()) {
    TilePixels<Vec3f> normals;
    FindNormals(tile, scratch.planes, normals);
    CopyToImage(tile, normals.data(), frame.normal, caching);
  }
  FillBySlot(
      tile, seen, [&](const Primitive& p) { return pass.list.items[p.item].object_id; }, caching,
      frame.object_id);
  FillBySlot(
      tile, seen, [](const Primitive& p) { return p.id; }, caching, frame.triangle_id);
  if (caching == Caching::kBypass) FinishStreams();
  return IsAnythingSeen(tile);
}

void ClearDataBuffers(const Box& pixels, Frame& frame) {
  ForEachDataImage(frame, [&](Channel /*channel*/, auto& image) {
    if (image.IsEmpty()) return;
    if (CachingOf(frame) == Caching::kKeep) {
      FillBox(pixels, {}, image);
      return;
    }
    const size_t bytes = pixels.Width() * sizeof(image.pixels[0]);
    for (int y = pixels.top; y <= pixels.bottom; ++y) StreamZeros(&image.At(pixels.left, y), bytes);
    FinishStreams();
  });
}

}  // namespace rasterd
