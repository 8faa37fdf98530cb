#pragma once
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/raster/tile.h"
#include "core/shade/shade_frame.h"

// Attribute set-up: for each primitive that is seen in a tile, planes over the image for each
// varying divided by w, and for 1/w.
namespace rasterd {

// One varying's planes: x, y and z hold its values over w, and w holds 1/w, all on a common scale.
struct VaryingPlanes {
  Vec4f dx, dy, at_origin;
};

// The varyings to set up: those that each surface names in `of_surface`, if given, and `extra`.
struct VaryingChoice {
  Varyings Surface::*of_surface;
  Varyings extra;
};

// From a mesh to the shading space. Kept, since the next tile mostly needs the same.
class MeshSpace {
 public:
  void Set(const Mat4& from_world, const Mat4& transform) {
    const auto made_from = std::bit_cast<Bits>(std::array{from_world, transform});
    if (made_from_ == made_from) return;
    made_from_ = made_from;
    points = from_world * transform;
    normals = NormalMatrix(points);
  }

  Mat4 points, normals;

 private:
  using Bits = std::array<uint64_t, 32>;  // which tell 0 from -0, as the outputs do
  std::optional<Bits> made_from_;
};

// One thread's planes for its current tile.
class Planes {
 public:
  // Sets up the primitives in these slots, which must rise. Forgets all others.
  void SetUp(const ShadeFrame& frame, const Tile& tile, std::span<const Slot> slots,
             VaryingChoice choice);

  // By slot.
  [[nodiscard]] const VaryingPlanes* Of(Varying varying) const {
    return tables_[static_cast<size_t>(varying)].data();
  }

  // The surfaces of the slots that were set up and, if there are several, each slot's place.
  [[nodiscard]] std::span<const Surface* const> Surfaces() const { return surfaces_; }
  [[nodiscard]] int32_t SurfaceOf(Slot slot) const { return surface_of_slot_[slot]; }

  using Tables = std::array<Buffer<VaryingPlanes>, static_cast<size_t>(Varying::kCount)>;

  // For planes that come from no tile, and are written by the caller.
  Tables& TablesFor(size_t slots) {
    for (Buffer<VaryingPlanes>& table : tables_) table.resize(std::max(table.size(), slots));
    return tables_;
  }

 private:
  int32_t PlaceOf(const SurfaceTable& table, uint32_t surface);

  MeshSpace space_;
  Tables tables_;
  std::vector<const Surface*> surfaces_;
  std::vector<int32_t> place_of_surface_;  // true only where surfaces_ agrees
  Buffer<int32_t> surface_of_slot_;
};

}  // namespace rasterd
