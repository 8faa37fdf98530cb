#include "core/raster/bins.h"

#include <algorithm>
#include <numeric>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/raster/edge.h"

namespace rasterd {
namespace {

int64_t FloorDivide(int64_t value, int64_t positive) {
  return value / positive - (value % positive < 0 ? 1 : 0);
}

}  // namespace

void Chunk::Clear(std::atomic<int64_t>& room) {
  room_ = &room;
  size_ = 0;
  for (Buffer<Entry>& entries : entries_) entries.clear();
  stats = {};
}

void Chunk::Grow(size_t count) {
  primitives_.resize(size_);
  primitives_.reserve(std::max(size_ + count, size_t{2} * size_));
  primitives_.resize(primitives_.capacity());
}

void Chunk::KeepSeen() {
  const auto for_each_listed = [](const Buffer<Entry>& entries, const auto& visit) {
    for (const auto& [tile, run] : entries) {
      for (uint32_t i = 0; i <= run % kRunLength; ++i) visit(tile, run / kRunLength + i);
    }
  };
  for (const List list : {List::kLayered, List::kOccluders, List::kDropped}) {
    for_each_listed(entries_[static_cast<size_t>(list)],
                    [&](uint32_t /*tile*/, uint32_t i) { primitives_[i].tags.seen = true; });
  }
  constexpr uint32_t kGone = UINT32_MAX;
  std::vector<uint32_t> places(size_, kGone);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < size_; ++i) {
    const Primitive::Tags tags = primitives_[i].tags;
    if (tags.seen) {
      primitives_[i].tags.seen = false;
      places[i] = kept;
      primitives_[kept++] = primitives_[i];
      if (tags.cut) primitives_[kept++] = primitives_[i + 1];
    }
    if (tags.cut) ++i;
  }
  size_ = kept;
  primitives_ = Buffer<Primitive>(primitives_.begin(), primitives_.begin() + kept);
  for (Buffer<Entry>& entries : entries_) {
    Buffer<Entry> rest;
    for_each_listed(entries, [&](uint32_t tile, uint32_t i) {
      if (places[i] != kGone) rest.push_back({tile, places[i] * kRunLength});
    });
    entries = std::move(rest);
  }
}

void Chunk::AddToTiles(List list, const Viewport& viewport, const Box& tiles) {
  for (int row = tiles.top; row <= tiles.bottom; ++row) {
    for (int column = tiles.left; column <= tiles.right; ++column) {
      AddToTile(list, row * viewport.tile_columns + column);
    }
  }
}

// Solves each edge for its columns in each row, so a long sliver costs its length, not its box.
void Chunk::AddToTouchedTiles(List list, const Viewport& viewport, const Box& tiles) {
  const bool too_few_to_gain = (tiles.right - tiles.left) * (tiles.bottom - tiles.top) <= 1;
  if (too_few_to_gain) {
    AddToTiles(list, viewport, tiles);
    return;
  }
  const std::array<Edge, 3> edges = EdgesOf(primitives_[size_ - 1], FillRule::kInclusive);
  const Buffer<Entry>& entries = entries_[static_cast<size_t>(list)];
  const int64_t size_before = std::ssize(entries);
  const int64_t side = int64_t{kSubpixels} << viewport.tile_bits;
  for (int row = tiles.top; row <= tiles.bottom; ++row) {
    int64_t left = tiles.left;
    int64_t right = tiles.right;
    for (const Edge& edge : edges) {
      // At the corner of the row's first tile that is farthest inside.
      const int64_t value = edge.At(edge.a > 0 ? side : 0, (edge.b > 0 ? row + 1 : row) * side);
      if (edge.a > 0) left = std::max(left, -FloorDivide(value, edge.a * side));
      if (edge.a < 0) right = std::min(right, FloorDivide(value, -edge.a * side));
    }
    if (left > right) continue;
    AddToTiles(list, viewport, {static_cast<int32_t>(left), row, static_cast<int32_t>(right), row});
  }
  constexpr int64_t kMostOfASmallTriangle = 25;
  const int64_t added = std::ssize(entries) - size_before;
  if (added > kMostOfASmallTriangle && (*room_ -= added) < 0) {
    throw Error(ErrorKind::kTooLarge, "too_much_overdraw",
                "The scene's large triangles lie over each other too many times for an image of "
                "this size. Use a smaller size, or fewer of them.");
  }
}

std::span<const std::unique_ptr<Chunk>> Bins::AddChunks(size_t count) {
  chunk_count_ += count;
  while (chunks_.size() < chunk_count_) chunks_.push_back(std::make_unique<Chunk>());
  const auto added = std::span(chunks_).subspan(chunk_count_ - count, count);
  for (const std::unique_ptr<Chunk>& chunk : added) chunk->Clear(room_);
  return added;
}

void Bins::SortIntoTiles(int tile_count) {
  constexpr size_t kMostGroups = 16;
  const size_t count = std::min({chunk_count_, WorkerCount(), kMostGroups});
  groups_.resize(count);
  ParallelForWorkers(count, [&](size_t group, size_t /*worker*/) {
    for (size_t list = 0; list < kListCount; ++list) {
      Sort(list, chunk_count_ * group / count, chunk_count_ * (group + 1) / count, tile_count,
           groups_[group][list]);
    }
  });
}

void Bins::KeepSeen() {
  ParallelFor(chunk_count_, [&](size_t chunk) { chunks_[chunk]->KeepSeen(); });
}

size_t Bins::PrimitiveCount() const {
  size_t count = 0;
  for (size_t i = 0; i < chunk_count_; ++i) count += chunks_[i]->size_;
  return count;
}

// A counting sort, which is stable.
void Bins::Sort(size_t list, size_t first_chunk, size_t end_chunk, int tile_count,
                Sorted& out) const {
  const auto chunks = std::span(chunks_).subspan(first_chunk, end_chunk - first_chunk);
  size_t total = 0;
  for (const auto& chunk : chunks) total += chunk->entries_[list].size();
  out.runs.clear();
  if (total == 0) return;
  out.runs.resize(total);
  // Counts stand two places on, so that filling leaves each tile's start in its own place.
  out.starts.assign(tile_count + 2, 0);
  for (const auto& chunk : chunks) {
    for (const Chunk::Entry& entry : chunk->entries_[list]) ++out.starts[entry.tile + 2];
  }
  std::partial_sum(out.starts.begin(), out.starts.end(), out.starts.begin());
  uint32_t* next = out.starts.data() + 1;
  const char** sorted = out.runs.data();
  for (const auto& chunk : chunks) {
    const Primitive* primitives = chunk->primitives_.data();
    for (const Chunk::Entry& entry : chunk->entries_[list]) {
      sorted[next[entry.tile]++] =
          reinterpret_cast<const char*>(primitives + entry.run / Chunk::kRunLength) +
          entry.run % Chunk::kRunLength;
    }
  }
}

void Bins::Collect(List list, int tile, Buffer<const Primitive*>& out) const {
  for (const auto& group : groups_) {
    const Sorted& sorted = group[static_cast<size_t>(list)];
    if (sorted.runs.empty() || sorted.starts[tile] == sorted.starts[tile + 1]) continue;
    const std::span runs(sorted.runs.data() + sorted.starts[tile],
                         sorted.runs.data() + sorted.starts[tile + 1]);
    const size_t old_size = out.size();
    out.resize(old_size + runs.size() * Chunk::kRunLength);
    const Primitive** end = out.data() + old_size;
    for (const char* run : runs) {
      const size_t more = reinterpret_cast<uintptr_t>(run) % alignof(Primitive);
      const auto* first = reinterpret_cast<const Primitive*>(run - more);
#pragma GCC unroll 8
      for (size_t i = 0; i < Chunk::kRunLength; ++i) end[i] = first + i;
      end += more + 1;
    }
    out.resize(end - out.data());
  }
}

GeometryStats Bins::Stats() const {
  GeometryStats sum;
  for (size_t i = 0; i < chunk_count_; ++i) {
    for (const auto field :
         {&GeometryStats::triangles, &GeometryStats::lines, &GeometryStats::points,
          &GeometryStats::non_finite, &GeometryStats::clipped, &GeometryStats::culled,
          &GeometryStats::no_sample, &GeometryStats::kept, &GeometryStats::cut}) {
      sum.*field += chunks_[i]->stats.*field;
    }
  }
  return sum;
}

}  // namespace rasterd
