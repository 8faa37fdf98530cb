#include "core/mesh/smoothing.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/stopping.h"
#include "core/mesh/facet.h"
#include "core/mesh/fan.h"
#include "core/mesh/vertices.h"

// Each position first gets the weighted sum of its facets. Most are then done, since all their
// facets lie close to that sum; a Fan divides the rest. A thread owns a range of positions and
// visits triangles in order, so no sum's order depends on the number of threads.
namespace rasterd {
namespace {

constexpr size_t kGrain = 1 << 13;

Packed FacetScale(std::span<const Vec3f> positions) {
  const Bounds bounds = BoundsOf(positions);
  const double exact = bounds.IsEmpty() ? 1 : kFacetSpan / Length(bounds.Size());
  const auto scale = static_cast<float>(std::min(exact, 1e37));
  return Packed{scale, scale, scale, 0};
}

struct PositionRange {
  PositionRange(size_t positions, size_t index, size_t ranges)
      : first(static_cast<uint32_t>(positions * index / ranges)),
        count(static_cast<uint32_t>(positions * (index + 1) / ranges - first)) {}

  // The position's place in the range, or `count` if it lies outside.
  [[nodiscard]] uint32_t PlaceOf(uint32_t position) const {
    return std::min(position - first, count);
  }

  uint32_t first;
  uint32_t count;
};

void AverageFacets(const Facets facets, const PositionRange range, Vec3f* normals) {
  Buffer<Vec4f> storage(range.count + 1, {0, 0, 0, 0});
  auto* sums = reinterpret_cast<Packed*>(storage.data());
  StopCheck check;
  for (size_t triangle = 0; triangle < facets.count; ++triangle) {
    check.Step();
    const uint32_t* corners = facets.CornersOf(triangle);
    const uint32_t a = range.PlaceOf(corners[0]);
    const uint32_t b = range.PlaceOf(corners[1]);
    const uint32_t c = range.PlaceOf(corners[2]);
    if (std::min(a, std::min(b, c)) == range.count) continue;
    const Facet facet = facets.Measure(corners);
    if (!facet.HasArea()) continue;
    const Packed weights = facet.Weights();
    sums[a] += facet.cross * weights[0];
    sums[b] += facet.cross * weights[1];
    sums[c] += facet.cross * weights[2];
  }
  ForEachIndex(range.count,
               [&](size_t i) { normals[range.first + i] = Unpack(Direction(sums[i])); });
}

// Sets `bent` for each position with a facet that strays from its normal.
void FindBends(const Facets facets, size_t begin, size_t end, const Vec3f* normals,
               std::atomic<uint8_t>* bent) {
  for (size_t triangle = begin; triangle < end; ++triangle) {
    const uint32_t* corners = facets.CornersOf(triangle);
    const Facet facet = facets.Measure(corners);
    const auto along = [&](int corner) { return facet.cross * Pack(normals[corners[corner]]); };
    const Packed dots = SumsOf(along(0), along(1), along(2), Packed{});
    const auto strays = dots < facet.CloseCosine() * facet.area;
    if ((strays[0] | strays[1] | strays[2]) == 0) continue;
    for (int corner = 0; corner < 3; ++corner) {
      if (strays[corner] != 0) bent[corners[corner]].store(1, std::memory_order_relaxed);
    }
  }
}

// The corners at the range's bent positions, in order.
Buffer<uint32_t> FindCorners(const Facets facets, const PositionRange range,
                             const std::atomic<uint8_t>* bent) {
  Buffer<uint8_t> wanted(range.count + 1, 0);
  for (size_t i = 0; i < range.count; ++i) {
    wanted[i] = bent[range.first + i].load(std::memory_order_relaxed);
  }
  Buffer<uint32_t> found;
  const size_t corners = 3 * facets.count;
  for (size_t begin = 0; begin < corners; begin += kGrain) {
    ThrowIfStopped();
    found.resize(found.size() + kGrain);
    uint32_t* next = found.data() + found.size() - kGrain;
    // Without a branch, which could not be predicted.
    for (size_t corner = begin, end = std::min(corners, begin + kGrain); corner < end; ++corner) {
      *next = static_cast<uint32_t>(corner);
      next += wanted[range.PlaceOf(facets.indices[corner])];
    }
    found.resize(next - found.data());
  }
  return found;
}

// Returns the splits in pieces, by rising position.
std::vector<Splits> SplitBends(const Facets facets, Creases creases, const PositionRange range,
                               const std::atomic<uint8_t>* bent, Vec3f* normals) {
  // A counting sort of the corners by position.
  Buffer<uint32_t> found = FindCorners(facets, range, bent);
  Buffer<uint32_t> starts(range.count + 2, 0);
  ForEachIndex(found.size(),
               [&](size_t i) { ++starts[facets.indices[found[i]] - range.first + 2]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<uint32_t> corners(found.size());
  ForEachIndex(found.size(), [&](size_t i) {
    corners[starts[facets.indices[found[i]] - range.first + 1]++] = found[i];
  });
  found = Buffer<uint32_t>();

  // Creases crowd together, so a thread that has few helps the others.
  constexpr size_t kPositions = 2048;
  std::vector<Splits> splits(range.count / kPositions + 1);
  ParallelRanges(range.count, kPositions, [&](size_t first, size_t last) {
    Fan fan(facets, creases);
    Splits piece;
    for (size_t begin = starts[first]; begin < starts[last];) {
      ThrowIfStopped();
      const uint32_t position = facets.indices[corners[begin]];
      const size_t end = starts[position - range.first + 1];
      normals[position] = fan.Split(std::span(corners).subspan(begin, end - begin), piece);
      begin = end;
    }
    splits[first / kPositions] = std::move(piece);
  });
  return splits;
}

Splits Join(std::span<std::vector<Splits>> ranges) {
  size_t normals = 0;
  size_t moves = 0;
  for (const std::vector<Splits>& pieces : ranges) {
    for (const Splits& piece : pieces) {
      normals += piece.normals.size();
      moves += piece.moves.size();
    }
  }
  Splits all;
  all.normals.reserve(normals);
  all.moves.reserve(moves);
  for (std::vector<Splits>& pieces : ranges) {
    for (Splits& piece : pieces) {
      ThrowIfStopped();
      const auto first = static_cast<uint32_t>(all.normals.size());
      for (const auto [corner, normal] : piece.moves) all.moves.push_back({corner, first + normal});
      all.normals.insert(all.normals.end(), piece.normals.begin(), piece.normals.end());
      piece = Splits();
    }
  }
  return all;
}

}  // namespace

Smoothing SmoothTriangles(const Buffer<Vec3f>& positions, std::span<const uint32_t> indices,
                          Creases creases) {
  const Facets facets = {positions.data(), indices.data(), indices.size() / 3,
                         FacetScale(positions)};
  Smoothing smoothing = {Buffer<Vec3f>(positions.size())};
  Vec3f* normals = smoothing.normals.data();
  // More ranges than threads cost time, but bound the scratch memory of a huge mesh.
  constexpr size_t kLargestRange = size_t{1} << 20;
  constexpr size_t kMostRanges = 8;
  const size_t ranges = std::max(std::min(WorkerCount(), facets.count / kGrain + 1),
                                 std::min(positions.size() / kLargestRange, kMostRanges));
  ParallelFor(ranges, [&](size_t range) {
    AverageFacets(facets, {positions.size(), range, ranges}, normals);
  });

  std::vector<std::atomic<uint8_t>> bent(positions.size());
  ParallelRanges(facets.count, kGrain, [&](size_t begin, size_t end) {
    FindBends(facets, begin, end, normals, bent.data());
  });
  std::vector<std::vector<Splits>> splits(ranges);
  ParallelFor(ranges, [&](size_t range) {
    splits[range] =
        SplitBends(facets, creases, {positions.size(), range, ranges}, bent.data(), normals);
  });
  smoothing.splits = Join(splits);
  return smoothing;
}

}  // namespace rasterd
