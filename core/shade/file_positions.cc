#include "core/shade/file_positions.h"

#include <algorithm>
#include <cfloat>
#include <utility>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/file_positions.cc"
#include <hwy/foreach_target.h>

#include "core/base/stopping.h"
#include "core/shade/interpolate.h"
#include "core/shade/run-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats FiniteOrZero(Floats values) {
  const Floats size = hn::Abs(values);
  return hn::IfThenElseZero(hn::And(size > Splat(0.0F), size <= Splat(FLT_MAX)), values);
}

}  // namespace

void BlendCorners(const Tile& tile, const Planes& planes, const FileCorners* by_slot,
                  TilePixels<Vec3f>& out) {
  const auto clear = [&](int pixel) { std::fill_n(&out[pixel], kLanes, Vec3f{}); };
  ForEachPixelRun(tile, tile.slots.data(), clear, [&](const Run& run, auto pixel_of) HWY_ATTR {
    Lanes3 all_weights;
    Interpolate(planes.Of(Varying::kBarycentric), run, all_weights);
    for (int i = 0; i < run.count; i += kLanes) {
      const Slot* slots = &run.slots[i];
      const bool alike = All(Load(slots) == Splat(slots[0]));
      const auto load = [&](Vec4f FileCorners::*member) HWY_ATTR __attribute__((always_inline)) {
        const Vec4f& shared = by_slot[slots[0]].*member;
        if (alike) return Splat(Vec3f{shared.x, shared.y, shared.z});
        return Xyz(LoadRows([&](int lane) { return &(by_slot[slots[lane]].*member); }));
      };
      const Floats3 weights = Load(all_weights, i);
      const Floats3 point = load(&FileCorners::first) + (load(&FileCorners::first_rest) +
                                                         load(&FileCorners::to_second) * weights.y +
                                                         load(&FileCorners::to_third) * weights.z);
      hn::StoreInterleaved3(FiniteOrZero(point.x), FiniteOrZero(point.y), FiniteOrZero(point.z), kF,
                            &out[pixel_of(i)].x);
    }
  });
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {
namespace {

Vec4f Padded(Vec3 v) {
  const Vec3f narrow = Narrow(v);
  return {narrow.x, narrow.y, narrow.z, 0};
}

FileCorners CornersOf(const Mesh& mesh, size_t primitive, const Mat4& to_file) {
  const auto width = static_cast<size_t>(mesh.topology);
  const auto vertex = [&](size_t corner) {
    return Widen(mesh.positions[mesh.indices[primitive * width + (corner < width ? corner : 0)]]);
  };
  const Vec3 first = TransformPoint(to_file, vertex(0));
  return {Padded(first), Padded(first - Widen(Narrow(first))),
          Padded(TransformDirection(to_file, vertex(1) - vertex(0))),
          Padded(TransformDirection(to_file, vertex(2) - vertex(0)))};
}

}  // namespace

FilePositions::FilePositions(const ShadeFrame& frame)
    : viewport_(frame.viewport),
      frame_{frame.scene, frame.list, frame.surfaces, viewport_, frame.from_world, frame.forward},
      world_to_file_(frame.scene.objects.size()) {
  viewport_.pipeline.perspective_correct = true;
  ForEachIndex(world_to_file_.size(),
               [&](size_t i) { world_to_file_[i] = Inverse(frame.scene.objects[i].to_world); });
}

std::optional<Mat4> FilePositions::MeshToFile(const Item& item) const {
  if (world_to_file_.empty()) return item.transform;
  const std::optional<Mat4>& to_file = world_to_file_[item.object];
  return to_file ? std::optional(*to_file * item.transform) : std::nullopt;
}

void FilePositions::Find(const Tile& tile, std::span<const Slot> seen, Planes& planes,
                         TilePixels<Vec3f>& out) const {
  planes.SetUp(frame_, tile, seen, {nullptr, Only(Varying::kBarycentric)});
  Buffer<FileCorners> by_slot(tile.primitives.size());
  by_slot[kEmptySlot] = {};
  const Item* last_item = nullptr;
  std::optional<Mat4> to_file;
  for (const Slot slot : seen) {
    const Primitive& primitive = *tile.primitives[slot];
    const Item& item = frame_.list.items[primitive.item];
    if (std::exchange(last_item, &item) != &item) to_file = MeshToFile(item);
    by_slot[slot] = to_file ? CornersOf(*item.mesh, PlaceInMesh(frame_.list, primitive), *to_file)
                            : FileCorners{};
  }
  RASTERD_DISPATCH(BlendCorners)(tile, planes, by_slot.data(), out);
}

}  // namespace rasterd
#endif
