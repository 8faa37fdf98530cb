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
#include "core/raster/runs.h"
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

// A frame's pairs of a large triangle and a tile.
struct LargePairs {
  std::atomic<int64_t> count = 0;
  int64_t most = 0;               // more are refused
  int64_t most_tile_by_tile = 0;  // past these, a triangle is listed once for each row of tiles
};

// The primitives of one stretch of the drawing order, and the tiles that they touch. One thread
// fills it.
class alignas(64) Chunk {
 public:
  struct Entry {
    uint32_t tile;
    PrimitiveRun run;
  };
  // One primitive in neighbouring tiles of one row.
  struct WideEntry {
    uint32_t primitive;
    uint16_t row, left, right;
  };

  void Clear(LargePairs& large_pairs);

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
        {static_cast<uint32_t>(tile), PrimitiveRun::Of(size_ - 1)});
  }
  // The fast path: adds one primitive for each Placement, which fill(i, primitive) writes, up to
  // the first that is not Placement::IsSimple. Returns how many that was.
  template <class Fill>
  size_t AddPlaced(List list, int tile_columns, std::span<const int32_t> placements,
                   const Fill& fill);
  void AddToTiles(List list, const Viewport& viewport, const Box& tiles);
  // The same, leaving out the tiles that lie wholly outside one of the triangle's edges.
  void AddToTouchedTiles(List list, const Viewport& viewport, const Box& tiles);

  [[nodiscard]] const Primitive* Primitives() const { return primitives_.data(); }

  GeometryStats stats;

 private:
  friend class Bins;
  static constexpr size_t kPrefetched = 48;

  void Grow(size_t count);
  void KeepSeen();

  LargePairs* large_pairs_ = nullptr;
  Buffer<Primitive> primitives_;
  uint32_t size_ = 0;
  std::array<Buffer<Entry>, kListCount> entries_;
  std::array<Buffer<WideEntry>, kListCount> wide_entries_;
};

template <class Fill>
size_t Chunk::AddPlaced(List list, int tile_columns, std::span<const int32_t> placements,
                        const Fill& fill) {
  Buffer<Entry>& entries = entries_[static_cast<size_t>(list)];
  const size_t old_size = entries.size();
  entries.resize(old_size + 4 * placements.size());
  Entry* end = entries.data() + old_size;
  Primitive* const first = primitives_.data() + size_;
  const uint32_t first_number = size_;
  uint32_t open_tile = UINT32_MAX;  // that of the last entry, if its run may grow
  PrimitiveRun run{};
  uint32_t i = 0;
  for (; i < placements.size(); ++i) {
    const Placement placement{placements[i]};
    const auto tile = static_cast<uint32_t>(placement.FirstTile());
    const PrimitiveRun own_run = PrimitiveRun::Of(first_number + i);
    if (placement.IsOneTile()) [[likely]] {
      // Write a longer run over the last entry, or a new one after it.
      const uint32_t joins =
          static_cast<uint32_t>(tile == open_tile) & static_cast<uint32_t>(run.HasRoom());
      run = run.LongerOr(own_run, joins);
      end -= joins;
      *end++ = {tile, run};
      open_tile = tile;
    } else if (placement.IsSimple()) {
      // Write all four tiles of a 2x2 box, and step over only those that it is in.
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
  // Starts a frame, with the two limits of LargePairs.
  void Clear(int64_t most, int64_t most_tile_by_tile) {
    chunk_count_ = 0;
    large_pairs_.count = 0;
    large_pairs_.most = most;
    large_pairs_.most_tile_by_tile = most_tile_by_tile;
  }
  // Empty chunks that follow all earlier ones. They stay in place until Clear.
  std::span<const std::unique_ptr<Chunk>> AddChunks(size_t count);
  void SortIntoTiles(const Viewport& viewport);

  // Takes out the opaque primitives whose tags do not say that they are seen, except occluders.
  // The bins must be sorted again.
  void KeepSeen();
  [[nodiscard]] size_t PrimitiveCount() const;

  // Appends one list of a tile to `out`, in drawing order.
  void Collect(List list, int tile, Buffer<const Primitive*>& out) const;
  [[nodiscard]] GeometryStats Stats() const;

 private:
  struct PlacedWideEntry {
    const Primitive* primitive;
    uint16_t left, right;
  };
  // Values that are sorted by a key, and where those of each key start.
  template <class T>
  struct ByKey {
    [[nodiscard]] std::span<const T> Of(int key) const {
      if (values.empty()) return {};
      return {values.data() + starts[key], values.data() + starts[key + 1]};
    }

    Buffer<uint32_t> starts;
    Buffer<T> values;
  };
  // One list of several consecutive chunks.
  struct Sorted {
    ByKey<PlacedRun> by_tile;
    ByKey<PlacedWideEntry> by_row;
  };
  static void Sort(std::span<const std::unique_ptr<Chunk>> chunks, size_t list,
                   const Viewport& viewport, Sorted& out);
  void MergeWide(const Sorted& sorted, int tile, size_t first, Buffer<const Primitive*>& out) const;

  std::vector<std::unique_ptr<Chunk>> chunks_;
  size_t chunk_count_ = 0;
  LargePairs large_pairs_;
  int tile_columns_ = 0;
  std::vector<std::array<Sorted, kListCount>> groups_;
};

}  // namespace rasterd
