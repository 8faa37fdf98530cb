#pragma once
#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "core/base/buffer.h"
#include "core/raster/bins.h"
#include "core/raster/primitive.h"
#include "core/raster/samples.h"
#include "core/raster/viewport.h"

// Stage 5: coverage and depth, one tile at a time, in cache.
namespace rasterd {

// A primitive's place in its tile's list. Samples hold this and a depth, and nothing else.
using Slot = int32_t;
inline constexpr Slot kEmptySlot = 0;

// What became of each block of a tile, as counts of triangles.
struct BlockCounts {
  using Counts = std::array<int32_t, kTileBlocks>;

  alignas(64) Counts accepted;  // wholly inside the triangle: no edge was tested
  alignas(64) Counts tested;    // each sample was tested
  alignas(64) Counts rejected;  // in the triangle's box, but wholly outside an edge
  alignas(64) Counts hidden;    // rejected by hierarchical depth
};

// One thread's working memory for a tile.
struct Tile {
  // Takes the tile's primitives from the bins.
  void Load(const Viewport& frame_viewport, const Bins& bins, int tile_index);

  [[nodiscard]] bool IsEmpty() const { return primitives.size() == 1; }
  // The slot that all the samples hold, where that is known without looking at them.
  [[nodiscard]] Slot OnlySlot() const { return Layered().empty() ? only_opaque : kEmptySlot; }
  [[nodiscard]] std::span<const Primitive* const> Opaque() const {
    return {primitives.data() + 1, static_cast<size_t>(first_layered - 1)};
  }
  [[nodiscard]] std::span<const Primitive* const> Layered() const {
    return std::span(primitives).subspan(first_layered);
  }
  // The blocks of `layout` that hold the tile's pixels.
  [[nodiscard]] Box Blocks() const {
    return Box{0, 0, pixels.right - pixels.left, pixels.bottom - pixels.top}.Shifted(
        layout->block_bits);
  }

  const Viewport* viewport = nullptr;
  int index = 0;
  Box pixels{};
  // By slot: a null one, then the opaque ones, then the layered ones, each in drawing order.
  Buffer<const Primitive*> primitives;
  Slot first_layered = 1;
  Buffer<const Primitive*> occluders;

  // The samples being drawn: the viewport's, or the pixel centres for a second pass.
  const SampleLayout* layout = nullptr;
  // If not empty, DrawOpaque gave all the samples to this one.
  Slot only_opaque = kEmptySlot;
  alignas(64) std::array<float, kTileSamples> depths;
  alignas(64) std::array<Slot, kTileSamples> slots;
};

// Clears the tile's samples and draws its opaque primitives. Adds to `counts`, if given.
void DrawOpaque(Tile& tile, BlockCounts* counts = nullptr);

// The samples of one block that a primitive covers, before the depth test.
struct CoveredBlock {
  alignas(64) std::array<float, kBlockSamples> depths;
  int32_t primitive;  // in the list that was given
  int32_t block;
  uint32_t samples;  // a bit for each
};

inline constexpr size_t kMostCoveredBlocks = 256;

// Finds what `primitives` cover in the tile, and hands it over in order, up to kMostCoveredBlocks
// at a time. The tile's samples are neither read nor written. `within` is the tile's pixels, or
// those of them in a box of whole blocks.
void FindCoverage(const Tile& tile, const Box& within, std::span<const Primitive* const> primitives,
                  const std::function<void(std::span<const CoveredBlock>)>& take);

// Adds one to `counts`, which is laid out as the samples are, for each primitive that covers one.
void CountCoverage(const Tile& tile, std::span<const Primitive* const> primitives,
                   std::array<int32_t, kTileSamples>& counts);

}  // namespace rasterd
