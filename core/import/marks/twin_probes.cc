#include "core/import/marks/twin_probes.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/stopping.h"
#include "core/import/marks/wedge.h"

namespace rasterd {
namespace {

constexpr size_t kGrain = 1 << 14;

struct Probe {
  const PlacedMesh* placed;
  size_t triangle;
};

// Of a long stretch, it reads every other triangle, which misses no quad.
size_t LargestTriangle(const Mesh& mesh, size_t begin, size_t end) {
  constexpr size_t kLong = 32;
  const size_t step = end - begin > kLong ? 2 : 1;
  const Vec3f* points = mesh.positions.data();
  size_t largest = begin;
  float most = 0;
  for (size_t t = begin; t < end; t += step) {
    const uint32_t* index = &mesh.indices[3 * t];
    const Vec3f a = points[index[0]];
    const Vec3f normal = Cross(points[index[1]] - a, points[index[2]] - a);
    const float size = std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z);
    if (size > most) [[unlikely]] {
      most = size;
      largest = t;
    }
  }
  return largest;
}

std::vector<Probe> ChooseProbes(PlacedMeshes meshes, size_t all_triangles) {
  constexpr size_t kStretches = 1024;
  const auto length_in = [&](const PlacedMesh& placed) {
    return std::min(all_triangles / kStretches + 1, (placed.TriangleCount() + 1) / 2);
  };
  std::vector<Probe> probes;
  for (const PlacedMesh* placed : meshes) {
    ThrowIfStopped();
    for (size_t first = 0; first < placed->TriangleCount(); first += length_in(*placed)) {
      probes.push_back({placed, first});
    }
  }
  const size_t grain = kGrain / (all_triangles / kStretches + 1) + 1;
  ParallelRanges(probes.size(), grain, [&](size_t begin, size_t end) {
    for (auto& [placed, triangle] : std::span(probes).subspan(begin, end - begin)) {
      const size_t last = std::min(placed->TriangleCount(), triangle + length_in(*placed));
      triangle = LargestTriangle(*placed->mesh, triangle, last);
    }
  });
  return probes;
}

uint64_t HashOf(const IndexTriple& cell) {
  return cell[0] * 0x9E3779B97F4A7C15 + cell[1] * 0xD6E8FEB86659FD93 + cell[2] * 0xC2B2AE3D27D4EB4F;
}

// Rules out most points that share a cell with none of a few, by one product each: it cuts space
// into slanted slices, two cells thick, and keeps a bit for each, round and round.
class SliceFilter {
 public:
  SliceFilter(const SnapGrid& lattice, size_t points)
      : across_(Vec3{0.2137, 0.3371, 0.4492} / (2 * lattice.CellSize())),
        origin_(lattice.PointOf(SnapGrid::kNowhere)),
        words_(std::bit_ceil(kWordsPerPoint * points)) {}

  void Add(Vec3 point) {
    const uint64_t middle = SliceAt(Dot(point - origin_, across_));
    for (const uint64_t slice : {middle - 1, middle, middle + 1}) {
      words_[slice / 64 & (words_.size() - 1)] |= uint64_t{1} << slice % 64;
    }
  }

  // Calls visit(vertex) for those that it does not rule out.
  template <class Visit>
  void ForEachCandidate(const PlacedMesh& placed, size_t begin, size_t end,
                        const Visit& visit) const {
    const Vec3 across = TransformDirection(Transpose(placed.transform), across_);
    const double start = Dot(TransformPoint(placed.transform, {0, 0, 0}) - origin_, across_);
    const Vec3f* positions = placed.mesh->positions.data();
    const uint64_t* words = words_.data();
    const size_t mask = words_.size() - 1;
    for (size_t v = begin; v < end; ++v) {
      const uint64_t slice = SliceAt(Dot(Widen(positions[v]), across) + start);
      if ((words[slice / 64 & mask] >> slice % 64 & 1) != 0) [[unlikely]] {
        visit(v);
      }
    }
  }

 private:
  static constexpr size_t kWordsPerPoint = 4;

  static uint64_t SliceAt(double place) {
    return std::abs(place) < 0x1p62 ? static_cast<int64_t>(place) : 0;
  }

  Vec3 across_;
  Vec3 origin_;
  std::vector<uint64_t> words_;
};

// One corner of each probe, to be found by its cell.
class ProbedCorners {
 public:
  ProbedCorners(std::span<const Probe> probes, int corner, const SnapGrid& lattice)
      : lattice_(lattice), filter_(lattice, probes.size()), backed_(probes.size()) {
    StopCheck check;
    for (const auto& [placed, triangle] : probes) {
      check.Step();
      const std::array<Vec3, 3> corners = placed->Corners(triangle);
      const uint64_t hash = HashOf(lattice.CellOf(corners[corner]));
      filter_.Add(corners[corner]);
      by_hash_.emplace_back(hash, wedges_.size());
      wedges_.push_back(WedgeAt(corners, corner));
    }
    std::ranges::sort(by_hash_);
  }

  // Notes the corners that the mesh's triangles back. Several threads may call it at once.
  void Scan(const PlacedMesh& placed) {
    const Mesh& mesh = *placed.mesh;
    Buffer<uint8_t> probed(mesh.positions.size());
    ParallelRanges(probed.size(), kGrain, [&](size_t begin, size_t end) {
      std::fill_n(probed.data() + begin, end - begin, 0);
      filter_.ForEachCandidate(placed, begin, end, [&](size_t vertex) {
        const uint64_t hash = HashOf(lattice_.CellOf(placed.Position(vertex)));
        probed[vertex] = std::ranges::binary_search(by_hash_, hash, {}, &Entry::first) ? 1 : 0;
      });
    });
    ParallelRanges(placed.TriangleCount(), kGrain, [&](size_t begin, size_t end) {
      const uint8_t* wanted = probed.data();
      const uint32_t* index = &mesh.indices[3 * begin];
      for (size_t t = begin; t < end; ++t, index += 3) {
        if ((wanted[index[0]] | wanted[index[1]] | wanted[index[2]]) != 0) Try(placed, t, wanted);
      }
    });
  }

  [[nodiscard]] bool IsBacked(size_t probe) const { return backed_[probe]; }

 private:
  static constexpr int kMostInOneCell = 16;

  static Wedge WedgeAt(const std::array<Vec3, 3>& corners, int corner) {
    return {corners[corner], corners[(corner + 1) % 3], corners[(corner + 2) % 3]};
  }

  void Try(const PlacedMesh& placed, size_t triangle, const uint8_t* wanted) {
    const std::array<uint32_t, 3> vertices = placed.Vertices(triangle);
    const std::array<Vec3, 3> corners = placed.Corners(triangle);
    const Vec3 normal = Cross(corners[1] - corners[0], corners[2] - corners[0]);
    for (int corner = 0; corner < 3; ++corner) {
      if (wanted[vertices[corner]] == 0) continue;
      const uint64_t hash = HashOf(lattice_.CellOf(corners[corner]));
      auto entry = std::ranges::lower_bound(by_hash_, Entry(hash, 0));
      for (int i = 0; i < kMostInOneCell && entry != by_hash_.end() && entry->first == hash;
           ++i, ++entry) {
        const Wedge& probe = wedges_[entry->second];
        if (Dot(probe.normal, normal) < 0 && probe.IsBackedBy(WedgeAt(corners, corner)))
          backed_[entry->second] = true;
      }
    }
  }

  using Entry = std::pair<uint64_t, size_t>;  // a cell's hash, and a probe

  const SnapGrid& lattice_;
  SliceFilter filter_;
  std::vector<Entry> by_hash_;
  std::vector<Wedge> wedges_;
  std::vector<std::atomic<bool>> backed_;
};

}  // namespace

Bounds ProbeForTwins(PlacedMeshes meshes, const SnapGrid& lattice, size_t all_triangles) {
  std::vector<Probe> probes = ChooseProbes(meshes, all_triangles);
  // An ordinary model has no probe left after one corner, and a blade none after three.
  for (int corner = 0; corner < 3 && !probes.empty(); ++corner) {
    ProbedCorners corners(probes, corner, lattice);
    constexpr size_t kMeshGrain = 16;
    ParallelRanges(meshes.size(), kMeshGrain, [&](size_t begin, size_t end) {
      for (const PlacedMesh* placed : meshes.subspan(begin, end - begin)) corners.Scan(*placed);
    });
    std::vector<Probe> backed;
    for (size_t i = 0; i < probes.size(); ++i) {
      if (corners.IsBacked(i)) backed.push_back(probes[i]);
    }
    probes = std::move(backed);
  }
  Bounds box;
  for (const Probe& probe : probes) box.Add(probe.placed->box);
  return box;
}

}  // namespace rasterd
