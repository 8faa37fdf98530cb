#pragma once
#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/raster/placement.h"
#include "core/raster/primitive.h"
#include "core/raster/stats.h"
#include "core/raster/viewport.h"

// Stage 4: sorting primitives into tiles, keeping the drawing order.
namespace rasterd {

// Each tile has these lists.
enum class List {
  kOpaque,
  kLayered,    // masked and blended: their alpha decides what they hide
  kOccluders,  // the large triangles of kOpaque again, for hierarchical depth
  kDropped,    // only if the frame keeps dropped triangles; Primitive::tags has their fate
  kCount,
};
inline constexpr size_t kListCount = static_cast<size_t>(List::kCount);

// The primitives of one stretch of the drawing order, and the tiles that they touch. One thread
// fills it.
class alignas(64) Chunk {
 public:
  // Neighbours in a mesh mostly fall in one tile, so an entry lists up to this many in a row.
  static constexpr uint32_t kRunLength = 8;
  struct Entry {
    uint32_t tile;
    uint32_t run;  // the first primitive times kRunLength, plus how many more follow it
  };

  // `room` counts down the entries that large triangles may still add to the frame.
  void Clear(std::atomic<int64_t>& room);

  // Makes room for `count` more primitives, so that Add need not. If that takes new memory, it
  // takes enough for `expected` more.
  void Reserve(size_t count, size_t expected = 0) {
    if (size_ + count + kPrefetched > primitives_.size()) {
      Grow(std::max(count, expected) + kPrefetched);
    }
  }
  Primitive& Add() { return primitives_[size_++]; }
  // Lists the primitive that was added last.
  void AddToTile(List list, int tile) {
    entries_[static_cast<size_t>(list)].push_back(
        {static_cast<uint32_t>(tile), (size_ - 1) * kRunLength});
  }
  // The fast path: adds one primitive for each Placement, which fill(i, primitive) writes, up to
  // the first that is not Placement::IsSimple. Returns how many that was.
  template <class Fill>
  size_t AddPlaced(List list, int tile_columns, std::span<const int32_t> placements,
                   const Fill& fill);
  void AddToTiles(List list, const Viewport& viewport, const Box& tiles);
  // The same, leaving out the tiles that lie wholly outside one of the triangle's edges.
  void AddToTouchedTiles(List list, const Viewport& viewport, const Box& tiles);

  GeometryStats stats;

 private:
  friend class Bins;
  static constexpr size_t kPrefetched = 48;

  void Grow(size_t count);
  void KeepSeen();

  std::atomic<int64_t>* room_ = nullptr;
  Buffer<Primitive> primitives_;
  uint32_t size_ = 0;
  std::array<Buffer<Entry>, kListCount> entries_;
};

template <class Fill>
size_t Chunk::AddPlaced(List list, int tile_columns, std::span<const int32_t> placements,
                        const Fill& fill) {
  Buffer<Entry>& entries = entries_[static_cast<size_t>(list)];
  const size_t old_size = entries.size();
  entries.resize(old_size + 4 * placements.size());
  Entry* end = entries.data() + old_size;
  Primitive* const first = primitives_.data() + size_;
  const uint32_t first_run = size_ * kRunLength;
  uint32_t open_tile = UINT32_MAX;
  uint32_t run = 0;
  uint32_t i = 0;
  for (; i < placements.size(); ++i) {
    const Placement placement{placements[i]};
    const auto tile = static_cast<uint32_t>(placement.FirstTile());
    const uint32_t own_run = first_run + i * kRunLength;
    if (placement.IsOneTile()) [[likely]] {
      const uint32_t joins = static_cast<uint32_t>(tile == open_tile) &
                             static_cast<uint32_t>((run + 1) % kRunLength != 0);
      run = own_run + ((run + 1 - own_run) & -joins);
      end -= joins;
      *end++ = {tile, run};
      open_tile = tile;
    } else if (placement.IsSimple()) {
      const auto more_columns = static_cast<uint32_t>(placement.MoreColumns());
      end[0] = {tile, own_run};
      end[1] = {tile + 1, own_run};
      end += 1 + more_columns;
      end[0] = {tile + tile_columns, own_run};
      end[1] = {tile + tile_columns + 1, own_run};
      end += placement.MoreRows() << more_columns;
      open_tile = UINT32_MAX;
    } else {
      break;
    }
    // Another core may hold the line from the last frame.
    __builtin_prefetch(first + i + kPrefetched, 1);
    fill(i, first[i]);
  }
  size_ += i;
  entries.resize(end - entries.data());
  return i;
}

// Keeps its memory from frame to frame.
class Bins {
 public:
  // Starts a frame, which is refused if large triangles make more than `most_entries`.
  void Clear(int64_t most_entries) {
    chunk_count_ = 0;
    room_ = most_entries;
  }
  // Empty chunks that follow all earlier ones. They stay in place until Clear.
  std::span<const std::unique_ptr<Chunk>> AddChunks(size_t count);
  void SortIntoTiles(int tile_count);

  // Takes out the opaque primitives whose tags do not say that they are seen, except occluders.
  // The bins must be sorted again.
  void KeepSeen();
  [[nodiscard]] size_t PrimitiveCount() const;

  // Appends one list of a tile to `out`, in drawing order.
  void Collect(List list, int tile, Buffer<const Primitive*>& out) const;
  [[nodiscard]] GeometryStats Stats() const;

 private:
  // One list of several consecutive chunks, sorted by tile.
  struct Sorted {
    Buffer<uint32_t> starts;
    Buffer<const char*> runs;  // the first primitive's address, plus how many more follow it
  };
  void Sort(size_t list, size_t first_chunk, size_t end_chunk, int tile_count, Sorted& out) const;

  std::vector<std::unique_ptr<Chunk>> chunks_;
  size_t chunk_count_ = 0;
  std::atomic<int64_t> room_ = 0;
  std::vector<std::array<Sorted, kListCount>> groups_;
};

}  // namespace rasterd
