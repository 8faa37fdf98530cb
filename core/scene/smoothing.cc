#include "core/scene/smoothing.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

#include "core/base/parallel.h"
#include "core/scene/facet.h"
#include "core/scene/vertices.h"

// Each position first gets the sum of its facets' contributions. Most are then done, since all
// their facets lie close to that sum. Around the rest, the facets are joined edge by edge into
// patches. A thread owns a range of positions and visits triangles in order, so no sum's order
// depends on the number of threads.
namespace rasterd {
namespace {

constexpr uint32_t kNone = UINT32_MAX;
constexpr size_t kGrain = 1 << 13;

Vec3f Direction(Vec3f sum) {
  const double length = Length(Widen(sum));
  return length > 0 ? Narrow(Widen(sum) * (1 / length)) : Vec3f{0, 0, 1};
}

struct Triangles {
  std::span<const Vec3f> positions;
  std::span<const uint32_t> indices;
  float scale;

  [[nodiscard]] size_t Count() const { return indices.size() / 3; }
  [[nodiscard]] Facet FacetAt(size_t triangle) const {
    const uint32_t* index = &indices[3 * triangle];
    return {positions[index[0]], positions[index[1]], positions[index[2]], scale};
  }
};

float FacetScale(std::span<const Vec3f> positions) {
  const Bounds bounds = BoundsOf(positions);
  const double scale = bounds.IsEmpty() ? 1 : kFacetSpan / Length(bounds.Size());
  return static_cast<float>(std::min(scale, 1e37));
}

struct PositionRange {
  uint32_t first;
  uint32_t count;

  PositionRange(size_t positions, size_t index, size_t ranges)
      : first(static_cast<uint32_t>(positions * index / ranges)),
        count(static_cast<uint32_t>(positions * (index + 1) / ranges - first)) {}
  [[nodiscard]] bool Has(uint32_t position) const { return position - first < count; }
};

void AverageFacets(const Triangles triangles, const PositionRange range, Vec3f* normals) {
  const std::span<Vec3f> owned(normals + range.first, range.count);
  std::ranges::fill(owned, Vec3f{0, 0, 0});
  for (size_t triangle = 0; triangle < triangles.Count(); ++triangle) {
    const uint32_t* index = &triangles.indices[3 * triangle];
    if (!range.Has(index[0]) && !range.Has(index[1]) && !range.Has(index[2])) continue;
    const Facet facet = triangles.FacetAt(triangle);
    if (!facet.HasArea()) continue;
#pragma GCC unroll 3
    for (size_t corner = 0; corner < 3; ++corner) {
      if (range.Has(index[corner])) normals[index[corner]] += facet.Contribution(corner);
    }
  }
  for (Vec3f& normal : owned) normal = Direction(normal);
}

// Nonzero for each position with a facet that strays from its normal.
std::vector<std::atomic<uint8_t>> FindBends(const Triangles triangles, const Vec3f* normals) {
  std::vector<std::atomic<uint8_t>> bent(triangles.positions.size());
  ParallelRanges(triangles.Count(), kGrain, [&, triangles](size_t begin, size_t end) {
    for (size_t triangle = begin; triangle < end; ++triangle) {
      const Facet facet = triangles.FacetAt(triangle);
      if (!facet.HasArea()) continue;
#pragma GCC unroll 3
      for (size_t corner = 0; corner < 3; ++corner) {
        const uint32_t position = triangles.indices[3 * triangle + corner];
        if (!facet.IsCloseTo(normals[position])) bent[position].store(1, std::memory_order_relaxed);
      }
    }
  });
  return bent;
}

// The copies of positions that one thread made, and the corners that move to them.
struct Copies {
  struct Move {
    uint32_t corner;
    uint32_t copy;
  };
  std::vector<Vec3f> normals;
  std::vector<uint32_t> originals;
  std::vector<Move> moves;
};

// Divides the facets around one position into smooth patches.
class Fan {
 public:
  Fan(const Triangles& triangles, Creases creases) : triangles_(triangles), creases_(creases) {}

  // Returns the position's own normal; any others go to `copies`.
  Vec3f Split(uint32_t position, std::span<const uint32_t> corners, Copies& copies) {
    Collect(corners);
    JoinAcrossEdges();
    SumPatches();
    if (blades_.empty()) return {0, 0, 1};
    const Vec3f own = NormalOf(blades_[0]);
    const size_t first_copy = copies.normals.size();
    for (size_t i = 1; i < blades_.size(); ++i) {
      const Vec3f normal = NormalOf(blades_[i]);
      if (normal == own) continue;
      constexpr size_t kMostSearched = 8;
      size_t copy = copies.normals.size();
      copy -= std::min(copy - first_copy, kMostSearched);
      while (copy < copies.normals.size() && copies.normals[copy] != normal) ++copy;
      if (copy == copies.normals.size()) {
        copies.normals.push_back(normal);
        copies.originals.push_back(position);
      }
      copies.moves.push_back({blades_[i].corner, static_cast<uint32_t>(copy)});
    }
    return own;
  }

 private:
  struct Blade {
    Facet facet;
    uint32_t corner;
    uint32_t parent;  // towards the first blade of its patch
    float sign;       // -1 if wound against its parent
    Vec3f normal;     // of the patch, in its first blade
  };

  void Collect(std::span<const uint32_t> corners) {
    blades_.clear();
    spokes_.clear();
    for (const uint32_t corner : corners) {
      const uint32_t triangle = corner / 3;
      const Facet facet = triangles_.FacetAt(triangle);
      if (!facet.HasArea()) continue;
      const uint32_t* index = &triangles_.indices[size_t{3} * triangle];
      spokes_.push_back(index[(corner + 1) % 3]);
      spokes_.push_back(index[(corner + 2) % 3]);
      blades_.push_back({facet, corner, static_cast<uint32_t>(blades_.size()), 1, {0, 0, 0}});
    }
  }

  // Offers each spoke to the last few before it that have the same far end.
  void JoinAcrossEdges() {
    const auto count = static_cast<uint32_t>(spokes_.size());
    constexpr size_t kLeastSlots = 64;
    const size_t slots = std::bit_ceil(std::max(kLeastSlots, size_t{2} * count));
    const int shift = 32 - std::countr_zero(slots);
    latest_.assign(slots, kNone);
    earlier_.resize(count);
    for (uint32_t spoke = 0; spoke < count; ++spoke) {
      size_t slot = (spokes_[spoke] * 0x9E3779B1U) >> shift;
      while (latest_[slot] != kNone && spokes_[latest_[slot]] != spokes_[spoke]) {
        slot = (slot + 1) & (slots - 1);
      }
      earlier_[spoke] = std::exchange(latest_[slot], spoke);
      constexpr int kMostOffers = 3;
      uint32_t other = earlier_[spoke];
      for (int offers = 0; other != kNone && offers < kMostOffers; ++offers) {
        Join(other, spoke);
        other = earlier_[other];
      }
    }
  }

  void Join(uint32_t spoke_a, uint32_t spoke_b) {
    // Facets that are wound alike run along their shared edge in opposite directions.
    const float sign = spoke_a % 2 == spoke_b % 2 ? -1.0F : 1.0F;
    const Facet& a = blades_[spoke_a / 2].facet;
    const Facet& b = blades_[spoke_b / 2].facet;
    const float cosine = sign * Dot(a.cross, b.cross) / (a.area * b.area);
    constexpr float kFoldedFlat = -0.999F;  // the two sides of a sheet, which would cancel
    if (creases_ == Creases::kKept ? IsCrease(a, b, cosine) : cosine < kFoldedFlat) return;
    const Blade& blade_a = Resolve(spoke_a / 2);
    const Blade& blade_b = Resolve(spoke_b / 2);
    if (blade_a.parent == blade_b.parent) return;
    const float between = sign * blade_a.sign * blade_b.sign;
    const uint32_t first = std::min(blade_a.parent, blade_b.parent);
    Blade& later = blades_[std::max(blade_a.parent, blade_b.parent)];
    later.parent = first;
    later.sign = between;
  }

  // Makes the first blade of its patch the blade's parent, and shortens the path on the way.
  const Blade& Resolve(uint32_t index) {
    Blade& blade = blades_[index];
    while (blades_[blade.parent].parent != blade.parent) {
      Blade& parent = blades_[blade.parent];
      parent.sign *= blades_[parent.parent].sign;
      parent.parent = blades_[parent.parent].parent;
      blade.sign *= parent.sign;
      blade.parent = parent.parent;
    }
    return blade;
  }

  void SumPatches() {
    for (uint32_t i = 0; i < blades_.size(); ++i) {
      const Blade& blade = Resolve(i);
      blades_[blade.parent].normal += blade.facet.Contribution(blade.corner % 3) * blade.sign;
    }
    for (uint32_t i = 0; i < blades_.size(); ++i) {
      if (blades_[i].parent == i) blades_[i].normal = Direction(blades_[i].normal);
    }
  }

  [[nodiscard]] Vec3f NormalOf(const Blade& blade) const {
    const Vec3f normal = blades_[blade.parent].normal * blade.sign;
    // At a cone's tip no edge is sharp, yet no one normal fits.
    const float least = blade.facet.IsFine() ? 0.0F : 0.57F;  // cos 55 degrees
    const bool fits = Dot(normal, blade.facet.cross) > least * blade.facet.area;
    return fits || creases_ == Creases::kSmoothed ? normal : Direction(blade.facet.cross);
  }

  const Triangles& triangles_;
  Creases creases_;
  std::vector<Blade> blades_;
  std::vector<uint32_t> spokes_;   // the far ends of each blade's two edges
  std::vector<uint32_t> latest_;   // a hash table of the last spoke to each far end
  std::vector<uint32_t> earlier_;  // for each spoke, the one before it with its far end
};

Copies SplitBends(const Triangles& triangles, Creases creases, const PositionRange range,
                  const std::atomic<uint8_t>* bent, Vec3f* normals) {
  // A counting sort of the corners by position.
  std::vector<uint32_t> found;
  Buffer<uint32_t> ends(range.count + 1, 0);
  for (uint32_t corner = 0; corner < triangles.indices.size(); ++corner) {
    const uint32_t position = triangles.indices[corner];
    if (range.Has(position) && bent[position].load(std::memory_order_relaxed) != 0) {
      found.push_back(corner);
      ++ends[position - range.first + 1];
    }
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  Buffer<uint32_t> corners(found.size());
  for (const uint32_t corner : found) {
    corners[ends[triangles.indices[corner] - range.first]++] = corner;
  }

  Copies copies;
  Fan fan(triangles, creases);
  for (size_t begin = 0; begin < corners.size();) {
    const uint32_t position = triangles.indices[corners[begin]];
    const size_t end = ends[position - range.first];
    normals[position] = fan.Split(position, std::span(corners).subspan(begin, end - begin), copies);
    begin = end;
  }
  return copies;
}

}  // namespace

Smoothing SmoothTriangles(std::span<const Vec3f> positions, std::span<uint32_t> indices,
                          Creases creases) {
  const Triangles triangles = {positions, indices, FacetScale(positions)};
  Smoothing smoothing;
  smoothing.normals.reserve(positions.size() * 3 / 2);
  smoothing.normals.resize(positions.size());
  Vec3f* normals = smoothing.normals.data();
  const size_t ranges = std::min(WorkerCount(), triangles.Count() / kGrain + 1);
  ParallelFor(ranges, [&](size_t range) {
    AverageFacets(triangles, {positions.size(), range, ranges}, normals);
  });

  const std::vector<std::atomic<uint8_t>> bent = FindBends(triangles, normals);
  std::vector<Copies> copies(ranges);
  ParallelFor(ranges, [&](size_t range) {
    copies[range] =
        SplitBends(triangles, creases, {positions.size(), range, ranges}, bent.data(), normals);
  });
  for (Copies& made : copies) {
    const auto first = static_cast<uint32_t>(smoothing.normals.size());
    for (const Copies::Move move : made.moves) indices[move.corner] = first + move.copy;
    smoothing.normals.insert(smoothing.normals.end(), made.normals.begin(), made.normals.end());
    smoothing.originals.insert(smoothing.originals.end(), made.originals.begin(),
                               made.originals.end());
    made = {};
  }
  return smoothing;
}

}  // namespace rasterd
