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

// Calls visit(entry), and can be stopped: one chunk may hold a hundred million.
template <class Entry, class Visit>
void ForEachEntry(const Buffer<Entry>& entries, const Visit& visit) {
  constexpr size_t kSlice = 1 << 20;
  for (std::span<const Entry> rest = entries; !rest.empty();) {
    ThrowIfStopped();
    const auto slice = rest.first(std::min(rest.size(), kSlice));
    for (const Entry& entry : slice) visit(entry);
    rest = rest.subspan(slice.size());
  }
}

// A counting sort, which is stable. It keeps place(a chunk's primitives, entry) for each entry.
template <class EntriesOf, class KeyOf, class Place, class Out>
void SortByKey(std::span<const std::unique_ptr<Chunk>> chunks, const EntriesOf& entries_of,
               int key_count, const KeyOf& key_of, const Place& place, Out& out) {
  size_t total = 0;
  for (const auto& chunk : chunks) total += entries_of(*chunk).size();
  out.values.clear();
  if (total == 0) return;
  out.values.resize(total);
  // Counts stand two places on, so that filling leaves each key's start in its own place.
  out.starts.assign(key_count + 2, 0);
  uint32_t* next = out.starts.data() + 1;
  for (const auto& chunk : chunks) {
    ForEachEntry(entries_of(*chunk), [=](const auto& entry) { ++next[key_of(entry) + size_t{1}]; });
  }
  std::partial_sum(out.starts.begin(), out.starts.end(), out.starts.begin());
  auto* values = out.values.data();
  for (const auto& chunk : chunks) {
    ForEachEntry(entries_of(*chunk), [=, primitives = chunk->Primitives()](const auto& entry) {
      values[next[key_of(entry)]++] = place(primitives, entry);
    });
  }
}

}  // namespace

void Chunk::Clear(LargePairs& large_pairs) {
  large_pairs_ = &large_pairs;
  size_ = 0;
  for (Buffer<Entry>& entries : entries_) entries.clear();
  for (Buffer<WideEntry>& entries : wide_entries_) entries.clear();
  stats = {};
}

void Chunk::Grow(size_t count) {
  primitives_.resize(size_);
  primitives_.reserve(std::max(size_ + count, size_t{2} * size_));
  primitives_.resize(primitives_.capacity());
}

void Chunk::KeepSeen() {
  const auto for_each_listed = [](const Buffer<Entry>& entries, const auto& visit) {
    ForEachEntry(entries, [&](const Entry& entry) {
      for (uint32_t i = 0; i <= entry.run.More(); ++i) visit(entry.tile, entry.run.First() + i);
    });
  };
  // Only opaque primitives can go.
  for (const List list : {List::kLayered, List::kOccluders, List::kDropped}) {
    for_each_listed(entries_[static_cast<size_t>(list)],
                    [&](uint32_t /*tile*/, uint32_t i) { primitives_[i].tags.seen = true; });
    for (const WideEntry& entry : wide_entries_[static_cast<size_t>(list)]) {
      primitives_[entry.primitive].tags.seen = true;
    }
  }

  // Move those that stay to the front, each piece with its WeightRecord.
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

  // List them under their new numbers.
  for (Buffer<Entry>& entries : entries_) {
    Buffer<Entry> rest;
    for_each_listed(entries, [&](uint32_t tile, uint32_t i) {
      if (places[i] != kGone) rest.push_back({tile, PrimitiveRun::Of(places[i])});
    });
    entries = std::move(rest);
  }
  for (Buffer<WideEntry>& entries : wide_entries_) {
    for (WideEntry& entry : entries) entry.primitive = places[entry.primitive];
    std::erase_if(entries, [](const WideEntry& entry) { return entry.primitive == kGone; });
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
  constexpr int64_t kMostOfASmallTriangle = 25;
  const bool by_rows = tiles.Width() * tiles.Height() > kMostOfASmallTriangle &&
                       large_pairs_->count >= large_pairs_->most_tile_by_tile;
  int64_t added = 0;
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
    added += right - left + 1;
    // Each tile of a row looks at all its wide entries, so they must not be too narrow.
    if (by_rows && right - left >= std::max(2, viewport.tile_columns / 16)) {
      wide_entries_[static_cast<size_t>(list)].push_back({size_ - 1, static_cast<uint16_t>(row),
                                                          static_cast<uint16_t>(left),
                                                          static_cast<uint16_t>(right)});
      continue;
    }
    AddToTiles(list, viewport, {static_cast<int32_t>(left), row, static_cast<int32_t>(right), row});
  }
  if (added <= kMostOfASmallTriangle) return;
  ThrowIfStopped();
  if ((large_pairs_->count += added) > large_pairs_->most) {
    throw Error(ErrorKind::kTooLarge, "too_much_overdraw",
                "The scene's large triangles lie over each other too many times for an image of "
                "this size. Use a smaller size, or fewer of them.");
  }
}

std::span<const std::unique_ptr<Chunk>> Bins::AddChunks(size_t count) {
  chunk_count_ += count;
  while (chunks_.size() < chunk_count_) chunks_.push_back(std::make_unique<Chunk>());
  const auto added = std::span(chunks_).subspan(chunk_count_ - count, count);
  for (const std::unique_ptr<Chunk>& chunk : added) chunk->Clear(large_pairs_);
  return added;
}

void Bins::SortIntoTiles(const Viewport& viewport) {
  constexpr size_t kMostGroups = 16;
  const size_t count = std::min({chunk_count_, WorkerCount(), kMostGroups});
  groups_.resize(count);
  tile_columns_ = viewport.tile_columns;
  ParallelForWorkers(count, [&](size_t group, size_t /*worker*/) {
    const size_t first = chunk_count_ * group / count;
    const auto chunks =
        std::span(chunks_).subspan(first, chunk_count_ * (group + 1) / count - first);
    for (size_t list = 0; list < kListCount; ++list) {
      Sort(chunks, list, viewport, groups_[group][list]);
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

void Bins::Sort(std::span<const std::unique_ptr<Chunk>> chunks, size_t list,
                const Viewport& viewport, Sorted& out) {
  SortByKey(
      chunks, [list](const Chunk& chunk) -> auto& { return chunk.entries_[list]; },
      viewport.TileCount(), [](const Chunk::Entry& entry) { return entry.tile; },
      [](const Primitive* primitives, const Chunk::Entry& entry) {
        return PlacedRun(primitives, entry.run);
      },
      out.by_tile);
  SortByKey(
      chunks, [list](const Chunk& chunk) -> auto& { return chunk.wide_entries_[list]; },
      viewport.tile_rows, [](const Chunk::WideEntry& entry) { return entry.row; },
      [](const Primitive* primitives, const Chunk::WideEntry& entry) {
        return PlacedWideEntry{primitives + entry.primitive, entry.left, entry.right};
      },
      out.by_row);
}

void Bins::Collect(List list, int tile, Buffer<const Primitive*>& out) const {
  for (const auto& group : groups_) {
    const Sorted& sorted = group[static_cast<size_t>(list)];
    const size_t old_size = out.size();
    if (const std::span runs = sorted.by_tile.Of(tile); !runs.empty()) {
      // Each run is written at its longest, and the next one overwrites what was too much.
      out.resize(old_size + runs.size() * PrimitiveRun::kLongest);
      const Primitive** end = out.data() + old_size;
      for (const PlacedRun run : runs) {
#pragma GCC unroll 8
        for (size_t i = 0; i < PrimitiveRun::kLongest; ++i) end[i] = run.First() + i;
        end += run.More() + 1;
      }
      out.resize(end - out.data());
    }
    if (!sorted.by_row.values.empty()) [[unlikely]] {
      MergeWide(sorted, tile, old_size, out);
    }
  }
}

// Into the primitives from `first` on.
void Bins::MergeWide(const Sorted& sorted, int tile, size_t first,
                     Buffer<const Primitive*>& out) const {
  const size_t middle = out.size();
  const int column = tile % tile_columns_;
  for (const PlacedWideEntry& entry : sorted.by_row.Of(tile / tile_columns_)) {
    if (column >= entry.left && column <= entry.right) out.push_back(entry.primitive);
  }
  // The pieces of one triangle share an id, and lie in order in one chunk.
  std::inplace_merge(out.data() + first, out.data() + middle, out.data() + out.size(),
                     [](const Primitive* a, const Primitive* b) {
                       return a->id != b->id ? a->id < b->id : a < b;
                     });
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
