#include "core/shade/planes.h"

#include <algorithm>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/planes.cc"
#include <hwy/foreach_target.h>

#include "core/raster/stop_points.h"
#include "core/shade/vertex_values-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

// A vector of primitives, ready to take the values at their mesh's vertices.
class PlaneWriter {
 public:
  HWY_INLINE PlaneWriter(const Tile& tile, const Primitive* const* primitives, const Slot* slots)
      : slots_(slots),
        corners_(LoadPrimitives([&](int lane) { return primitives[lane]; })),
        fit_(corners_, tile.pixels),
        cut_((corners_.tags & Splat(0xFF00)) != Splat(0)) {
    if (None(cut_)) return;
    for (int lane = 0; lane < kLanes; ++lane) {
      weights_[lane] = primitives[lane]->tags.cut ? WeightRecord::After(*primitives[lane]).weights
                                                  : CornerWeights{};
    }
  }

  [[nodiscard]] HWY_INLINE Floats Area() const { return corners_.area; }

  HWY_INLINE void Write(CornerValues values, bool perspective, VaryingPlanes* table) const {
    if (!None(cut_)) values = {AtCorner(values, 0), AtCorner(values, 1), AtCorner(values, 2)};
    // Only ratios matter, and this scale keeps products in range for models of any size.
    const Floats scale = UnitScale(corners_.a.inverse_w);
    const auto& [a, b, c] = values;
    // A constant needs no perspective, and without it gets planes that are exactly level.
    const FloatMask level =
        hn::Or(hn::FirstN(kF, perspective ? 0 : kLanes), hn::And(Equal(a, b), Equal(a, c)));
    const Floats qa = hn::IfThenElse(level, Splat(1.0F), corners_.a.inverse_w * scale);
    const Floats qb = hn::IfThenElse(level, Splat(1.0F), corners_.b.inverse_w * scale);
    const Floats qc = hn::IfThenElse(level, Splat(1.0F), corners_.c.inverse_w * scale);
    // Values over w are linear in the image: Heckbert and Moreton, "Interpolation for polygon
    // texture mapping and shading".
    const Plane x = fit_.Through(a.x * qa, b.x * qb, c.x * qc);
    const Plane y = fit_.Through(a.y * qa, b.y * qb, c.y * qc);
    const Plane z = fit_.Through(a.z * qa, b.z * qb, c.z * qc);
    const Plane w = fit_.Through(qa, qb, qc);
    StoreLongRows({{x.dx, y.dx, z.dx, w.dx}, {x.dy, y.dy, z.dy, w.dy}},
                  [&](int lane) { return &table[slots_[lane]].dx; });
    StoreRows({x.at_origin, y.at_origin, z.at_origin, w.at_origin},
              [&](int lane) { return &table[slots_[lane]].at_origin; });
  }

 private:
  [[nodiscard]] HWY_INLINE Floats3 AtCorner(const CornerValues& values, int corner) const {
    const Floats4 weights = LoadRows([&](int lane) { return &weights_[lane][corner]; });
    const Floats3 blend =
        values.a + (values.b - values.a) * weights.y + (values.c - values.a) * weights.z;
    return Select(ForFloats(cut_), blend,
                  corner == 0   ? values.a
                  : corner == 1 ? values.b
                                : values.c);
  }

  const Slot* slots_;
  Primitives corners_;
  PlaneFit fit_;
  IntMask cut_;
  std::array<CornerWeights, kLanes> weights_;
};

}  // namespace

// The slots are all of one item.
void SetUpItem(const ShadeFrame& frame, const Tile& tile, std::span<const Slot> slots,
               const MeshSpace& space, Varyings varyings, Planes::Tables& tables) {
  const VertexValues values(frame, tile.primitives[slots[0]]->item, space);
  constexpr int kBatch = 128;
  std::array<Slot, kBatch> batch;
  std::array<const Primitive*, kBatch> primitives;
  std::array<VertexIndices, kBatch> indices;
  for (size_t first = 0; first < slots.size(); first += kBatch) {
    if (first > 0 || frame.lights.AreMany()) ThrowIfStopped();
    const int count = static_cast<int>(std::min<size_t>(kBatch, slots.size() - first));
    for (int i = 0; i < (count + kLanes - 1) / kLanes * kLanes; ++i) {
      batch[i] = slots[first + std::min(i, count - 1)];
      primitives[i] = tile.primitives[batch[i]];
      indices[i] = values.IndicesOf(*primitives[i]);
    }
    for (int i = 0; i < count; i += kLanes) {
      const PlaneWriter writer(tile, &primitives[i], &batch[i]);
      for (Varyings rest = varyings; rest != 0; rest &= rest - 1) {
        const auto varying = static_cast<Varying>(std::countr_zero(rest));
        writer.Write(values.Fetch(varying, &indices[i], writer.Area()),
                     frame.viewport.pipeline.perspective_correct || varying == Varying::kPosition,
                     tables[static_cast<size_t>(varying)].data());
      }
    }
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void Planes::SetUp(const ShadeFrame& frame, const Tile& tile, std::span<const Slot> slots,
                   VaryingChoice choice) {
  const size_t slot_count = tile.primitives.size();
  surfaces_.clear();
  if (surface_of_slot_.size() < slot_count) surface_of_slot_.resize(2 * slot_count);
  const bool one_item = frame.list.items.size() == 1;
  for (size_t first = 0, step = 0; first < slots.size(); ++step) {
    ThrowIfStoppedAt(step);
    const uint32_t item = tile.primitives[slots[first]]->item;
    const int32_t place = PlaceOf(frame.surfaces, frame.surfaces.of_item[item]);
    size_t end = one_item ? slots.size() : first;
    for (; end < slots.size() && tile.primitives[slots[end]]->item == item; ++end) {
      surface_of_slot_[slots[end]] = place;
    }
    const Varyings varyings =
        choice.extra | (choice.of_surface != nullptr ? surfaces_[place]->*choice.of_surface : 0);
    for (Varyings rest = varyings; rest != 0; rest &= rest - 1) {
      Buffer<VaryingPlanes>& table = tables_[std::countr_zero(rest)];
      if (table.size() >= slot_count) continue;
      table.resize(2 * slot_count);
      table[kEmptySlot] = {};
    }
    if (varyings != 0) {
      space_.Set(frame.from_world, frame.list.items[item].transform);
      RASTERD_DISPATCH(SetUpItem)
      (frame, tile, slots.subspan(first, end - first), space_, varyings, tables_);
    }
    first = end;
  }
}

int32_t Planes::PlaceOf(const SurfaceTable& table, uint32_t surface) {
  if (place_of_surface_.size() <= surface) place_of_surface_.resize(table.surfaces.size());
  int32_t& place = place_of_surface_[surface];
  if (place >= std::ssize(surfaces_) || surfaces_[place] != &table.surfaces[surface]) {
    place = static_cast<int32_t>(surfaces_.size());
    surfaces_.push_back(&table.surfaces[surface]);
  }
  return place;
}

}  // namespace rasterd
#endif
