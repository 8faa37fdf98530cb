#pragma once
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/base/buffer.h"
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
  struct Entry {
    uint32_t tile;
    uint32_t primitive;
  };

  // `room` counts down the entries that large triangles may still add to the frame.
  void Clear(std::atomic<int64_t>& room);

  // Makes room for `count` more primitives, so that Add need not.
  void Reserve(size_t count) {
    if (size_ + count > primitives_.size()) Grow(count);
  }
  Primitive& Add() { return primitives_[size_++]; }
  // Lists the primitive that was added last.
  void AddToTile(List list, int tile) {
    entries_[static_cast<size_t>(list)].push_back({static_cast<uint32_t>(tile), size_ - 1});
  }
  void AddToTiles(List list, const Viewport& viewport, const Box& tiles);
  // The same, leaving out the tiles that lie wholly outside one of the triangle's edges.
  void AddToTouchedTiles(List list, const Viewport& viewport, const Box& tiles);

  GeometryStats stats;

 private:
  friend class Bins;
  void Grow(size_t count);

  std::atomic<int64_t>* room_ = nullptr;
  Buffer<Primitive> primitives_;
  uint32_t size_ = 0;
  std::array<Buffer<Entry>, kListCount> entries_;
};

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
  // Ends the frame's geometry.
  void SortIntoTiles(int tile_count);

  // Appends one list of a tile to `out`, in drawing order.
  void Collect(List list, int tile, Buffer<const Primitive*>& out) const;
  [[nodiscard]] GeometryStats Stats() const;

 private:
  // One list of several consecutive chunks, sorted by tile.
  struct Sorted {
    Buffer<uint32_t> starts;
    Buffer<const Primitive*> primitives;
  };
  void Sort(size_t list, size_t first_chunk, size_t end_chunk, int tile_count, Sorted& out) const;

  std::vector<std::unique_ptr<Chunk>> chunks_;
  size_t chunk_count_ = 0;
  std::atomic<int64_t> room_ = 0;
  std::vector<std::array<Sorted, kListCount>> groups_;
};

}  // namespace rasterd
