#include "core/frame/passes/centres.h"
#include "core/frame/passes/passes.h"
#include "core/mesh/face_numbers.h"
#include "core/raster/tile_pixels.h"
#include "core/shade/file_positions.h"
#include "core/shade/geometry_values.h"

// The buffers that hold the nearest surface at each pixel's centre. They are never blended.
namespace rasterd {
namespace {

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

// Returns whether anything is seen. `positions` is null unless the frame has that image.
bool FillTile(const CameraSpace& space, const FilePositions* positions, TileWorker& worker,
              Frame& frame) {
  const ShadeFrame& pass = space.shading;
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
    FindDepths(tile, scratch.planes, space.depth_sign, depths);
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
  const auto face_of = [&](const Primitive& p) {
    return FaceNumberOf(*pass.list.items[p.item].mesh, PlaceInMesh(pass.list, p));
  };
  FillBySlot(tile, seen, face_of, caching, frame.face_id);
  if (positions != nullptr) {
    TilePixels<Vec3f> points;
    positions->Find(tile, seen, scratch.planes, points);
    CopyToImage(tile, points.data(), frame.position, caching);
  }
  if (caching == Caching::kBypass) FinishStreams();
  return IsAnythingSeen(tile);
}

void Clear(const Box& pixels, Frame& frame) {
  const auto clear = [&](auto& image) {
    if (image.IsEmpty()) return;
    if (CachingOf(frame) == Caching::kKeep) {
      FillBox(pixels, {}, image);
      return;
    }
    const size_t bytes = pixels.Width() * sizeof(image.pixels[0]);
    for (int y = pixels.top; y <= pixels.bottom; ++y) StreamZeros(&image.At(pixels.left, y), bytes);
    FinishStreams();
  };
  clear(frame.depth);
  clear(frame.normal);
  clear(frame.object_id);
  clear(frame.triangle_id);
  clear(frame.face_id);
  clear(frame.position);
}

TileSteps Start(Drawing& drawing) {
  const auto& space = drawing.values.Get<CameraSpace>();
  Frame& frame = drawing.frame;
  if (!frame.position.IsEmpty()) drawing.values.Make<FilePositions>(space.shading);
  const auto* positions = drawing.values.Find<FilePositions>();
  return {[&, positions](TileVisit& visit) {
            visit.NoteSeen(FillTile(space, positions, visit.worker, frame));
          },
          [&](const Box& pixels) { Clear(pixels, frame); }};
}

}  // namespace

Pass DataBuffersPass() {
  return {.stage = "tiles",
          .reads = {ResourceOf<Centres>(), ResourceOf<CameraSpace>()},
          .writes = {Channel::kDepth, Channel::kNormal, Channel::kObjectId, Channel::kTriangleId,
                     Channel::kFaceId, Channel::kPosition},
          .on_tiles = Start};
}

}  // namespace rasterd
