#pragma once
#include <cstdint>

#include "core/raster/primitive.h"

// Neighbours in a mesh mostly fall in one tile, so the bins list primitives in runs.
namespace rasterd {

// Up to eight primitives in a row of one chunk: the first one's number times eight, plus how many
// more follow it. So primitives 5, 6 and 7 are 5 * 8 + 2, and adding 1 takes in primitive 8.
struct PrimitiveRun {
  static constexpr uint32_t kLongest = 8;

  static constexpr PrimitiveRun Of(uint32_t primitive) { return {primitive * kLongest}; }

  [[nodiscard]] constexpr uint32_t First() const { return bits / kLongest; }
  [[nodiscard]] constexpr uint32_t More() const { return bits % kLongest; }
  [[nodiscard]] constexpr bool HasRoom() const { return (bits + 1) % kLongest != 0; }

  // This run made one longer if `joins` is 1, and `next` if it is 0. That is hard to predict, so it
  // is a mask and not a branch.
  [[nodiscard]] constexpr PrimitiveRun LongerOr(PrimitiveRun next, uint32_t joins) const {
    return {next.bits + ((bits + 1 - next.bits) & -joins)};
  }

  uint32_t bits;
};
static_assert(PrimitiveRun{5 * 8 + 2}.LongerOr(PrimitiveRun::Of(8), 1).More() == 3);
static_assert(PrimitiveRun{5 * 8 + 2}.LongerOr(PrimitiveRun::Of(8), 0).First() == 8);
static_assert(!PrimitiveRun{5 * 8 + 7}.HasRoom());

// The same, once its chunk has stopped growing: the first one's address, whose low bits are free,
// plus how many more follow it. So 0x1040 + 2 stands for those at 0x1040, 0x1080 and 0x10C0.
class PlacedRun {
 public:
  PlacedRun() = default;
  PlacedRun(const Primitive* chunk, PrimitiveRun run)
      : address_(reinterpret_cast<const char*>(chunk + run.First()) + run.More()) {}

  [[nodiscard]] size_t More() const {
    return reinterpret_cast<uintptr_t>(address_) % alignof(Primitive);
  }
  [[nodiscard]] const Primitive* First() const {
    return reinterpret_cast<const Primitive*>(address_ - More());
  }

 private:
  const char* address_;
};
static_assert(PrimitiveRun::kLongest <= alignof(Primitive));

}  // namespace rasterd
