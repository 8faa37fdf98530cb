#include "core/import/threemf/lattice_mesh.h"

#include <algorithm>
#include <numbers>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/stopping.h"
#include "core/import/limits.h"
#include "core/import/threemf/cutting.h"
#include "core/import/threemf/struts.h"

namespace rasterd {
namespace {

constexpr std::array<int, 9> kSideCounts = {3, 4, 6, 8, 12, 16, 24, 32, kMostStrutSides};

// How round the struts of one lattice are.
class Roundness {
 public:
  Roundness(const Lattice& lattice, const Buffer<Vec3f>& vertices, double triangles_per_beam) {
    Bounds box;
    ForEachIndex(lattice.struts.size(), [&](size_t i) {
      for (const uint32_t vertex : lattice.struts[i].beam.vertices)
        box.Add(Widen(vertices[vertex]));
    });
    // Half a pixel, when the lattice spans a thousand.
    constexpr double kErrorsInSize = 2000;
    most_error_ = box.IsEmpty() ? 0 : Length(box.Size()) / kErrorsInSize;
    const auto struts = static_cast<double>(lattice.struts.size());
    const auto joints = static_cast<double>(lattice.joints.size());
    for (const int sides : kSideCounts) {
      const double triangles = struts * (4 * sides - 4) + joints * TrianglesOfBall(sides);
      if (triangles <= std::max(struts, joints) * triangles_per_beam) most_sides_ = sides;
    }
  }

  // A side strays from its circle by r·π² / 2n².
  [[nodiscard]] int SidesFor(double radius) const {
    constexpr int kFewestThatLookRound = 8;
    constexpr double kHalfPiSquared = std::numbers::pi * std::numbers::pi / 2;
    for (const int sides : kSideCounts) {
      if (sides == most_sides_) break;
      if (sides >= kFewestThatLookRound && radius * kHalfPiSquared <= most_error_ * sides * sides) {
        return sides;
      }
    }
    return most_sides_;
  }

  // If so, a tube's end stays open within its joint.
  [[nodiscard]] bool IsSparing() const { return most_sides_ <= 4; }

 private:
  double most_error_;
  int most_sides_ = kSideCounts[0];
};

struct Piece {
  Buffer<Vec3f> positions;
  Buffer<Vec3f> normals;
  Buffer<uint32_t> indices;
  Buffer<TriangleProperties> properties;
};

// Gathers solids into a piece, each clipped by itself.
class PieceBuilder {
 public:
  PieceBuilder(const std::optional<LatticeClip>& clip, bool with_looks, Piece& piece)
      : clip_(clip), with_looks_(with_looks), piece_(piece) {}

  void Add(const StrutMesh& solid, const Lattice::Look& look) {
    look_ = look;
    if (!clip_) return AddWhole(solid);
    Bounds box;
    for (const StrutMesh::Vertex& vertex : solid.vertices) box.Add(vertex.position);
    const std::vector<const SolidsMesh::Face*> near = clip_->solid.Near(box);
    if (near.empty()) {
      if (Keeps(box.Centre())) AddWhole(solid);
      return;
    }
    AddKeptShards(solid);
    for (const SolidsMesh::Face* face : near) AddCutFace(solid, face->corners);
  }

 private:
  using Vertex = StrutMesh::Vertex;

  [[nodiscard]] bool Keeps(Vec3 point) const {
    return clip_->solid.Around(point).empty() != clip_->keeps_inside;
  }

  uint32_t AddVertex(Vec3 position, Vec3 normal) {
    piece_.positions.push_back(Narrow(position));
    piece_.normals.push_back(Narrow(normal));
    return static_cast<uint32_t>(piece_.positions.size() - 1);
  }

  void AddTriangle(const std::array<uint32_t, 3>& corners, const std::array<uint8_t, 3>& ends) {
    for (const uint32_t corner : corners) piece_.indices.push_back(corner);
    if (!with_looks_) return;
    piece_.properties.push_back(
        {look_.group, {look_.entries[ends[0]], look_.entries[ends[1]], look_.entries[ends[2]]}});
  }

  void AddWhole(const StrutMesh& solid) {
    const auto first = static_cast<uint32_t>(piece_.positions.size());
    for (const Vertex& vertex : solid.vertices) AddVertex(vertex.position, vertex.normal);
    for (const auto [a, b, c] : solid.triangles) {
      AddTriangle({first + a, first + b, first + c},
                  {solid.vertices[a].end, solid.vertices[b].end, solid.vertices[c].end});
    }
  }

  // Each corner of the shard takes the look of the nearer end.
  void AddShard(const Shard& shard, const std::array<Vertex, 3>& whole) {
    const auto first = static_cast<uint32_t>(piece_.positions.size());
    std::vector<uint8_t> ends;
    for (const auto& [position, w] : shard.corners) {
      AddVertex(position, whole[0].normal * w.x + whole[1].normal * w.y + whole[2].normal * w.z);
      ends.push_back(whole[0].end * w.x + whole[1].end * w.y + whole[2].end * w.z > 0.5 ? 1 : 0);
    }
    for (uint32_t i = 2; i < ends.size(); ++i) {
      AddTriangle({first, first + i - 1, first + i}, {ends[0], ends[i - 1], ends[i]});
    }
  }

  static FaceCorners CornersOf(const StrutMesh& solid, const std::array<uint32_t, 3>& triangle) {
    return {solid.vertices[triangle[0]].position, solid.vertices[triangle[1]].position,
            solid.vertices[triangle[2]].position};
  }

  void AddKeptShards(const StrutMesh& solid) {
    for (const std::array<uint32_t, 3>& triangle : solid.triangles) {
      const FaceCorners corners = CornersOf(solid, triangle);
      for (const Shard& shard : CutBySolids(corners, clip_->solid)) {
        if (!Keeps(shard.SidesAlong(NormalOf(corners), clip_->solid).back)) continue;
        AddShard(shard, {solid.vertices[triangle[0]], solid.vertices[triangle[1]],
                         solid.vertices[triangle[2]]});
      }
    }
  }

  // What lies of the clipping mesh's face within the solid closes the cut.
  void AddCutFace(const StrutMesh& solid, FaceCorners face) {
    ThrowIfStopped();
    if (!clip_->keeps_inside) std::swap(face[1], face[2]);
    Shard shard(face);
    for (size_t i = 0; i < solid.triangles.size() && !shard.corners.empty(); ++i) {
      const FaceCorners side = CornersOf(solid, solid.triangles[i]);
      const Vec3 normal = NormalOf(side);
      // A face that only touches the solid cuts nothing.
      shard = shard.Behind({side[0] - normal * (clip_->solid.Tolerance() / 16), normal});
    }
    const Vertex flat = {face[0], NormalOf(face), solid.vertices[0].end};
    AddShard(shard, {flat, flat, flat});
  }

  const std::optional<LatticeClip>& clip_;
  bool with_looks_;
  Piece& piece_;
  Lattice::Look look_{};
};

class Mesher {
 public:
  Mesher(const Lattice& lattice, const Buffer<Vec3f>& vertices,
         const std::optional<LatticeClip>& clip, double triangles_per_beam)
      : lattice_(lattice),
        vertices_(vertices),
        clip_(clip),
        roundness_(lattice, vertices, triangles_per_beam) {}

  // The struts are counted first, and then the joints.
  [[nodiscard]] Piece MeshRange(size_t begin, size_t end) const {
    Piece piece;
    PieceBuilder builder(clip_, lattice_.has_own_looks, piece);
    StrutMesh solid;
    for (size_t i = begin; i < end; ++i) {
      ThrowIfStopped();
      if (i < lattice_.struts.size()) {
        AddStrut(lattice_.struts[i], solid, builder);
        continue;
      }
      const Lattice::Joint& joint = lattice_.joints[i - lattice_.struts.size()];
      MakeBall(Widen(vertices_[joint.vertex]), joint.radius, 0, roundness_.SidesFor(joint.radius),
               solid);
      builder.Add(solid, joint.look);
    }
    return piece;
  }

 private:
  void AddStrut(const Lattice::Strut& strut, StrutMesh& solid, PieceBuilder& builder) const {
    using Lid = StrutEnd::Lid;
    const Beam& beam = strut.beam;
    const Lid hidden = roundness_.IsSparing() && !clip_ ? Lid::kNone : Lid::kHidden;
    std::array<StrutEnd, 2> ends{};
    for (size_t i = 0; i < 2; ++i) {
      ends[i] = {Widen(vertices_[beam.vertices[i]]), beam.radii[i],
                 beam.caps[i] == Cap::kButt ? Lid::kFlat : hidden};
    }
    const int sides = roundness_.SidesFor(std::ranges::max(beam.radii));
    MakeTube(ends, sides, solid);
    builder.Add(solid, strut.look);
    for (uint8_t i = 0; i < 2; ++i) {
      if (beam.caps[i] != Cap::kHemisphere || beam.radii[i] == 0) continue;
      MakeDome(ends, i, sides, solid);
      builder.Add(solid, strut.look);
    }
  }

  const Lattice& lattice_;
  const Buffer<Vec3f>& vertices_;
  const std::optional<LatticeClip>& clip_;
  Roundness roundness_;
};

// With these pieces, the fraction `done` of the lattice is made. That tells how much room it needs.
template <class T>
void Append(const std::vector<Piece>& pieces, Buffer<T> Piece::*list, double done, Buffer<T>& all) {
  size_t size = all.size();
  for (const Piece& piece : pieces) size += (piece.*list).size();
  if (size > all.capacity()) {
    all.reserve(std::max(static_cast<size_t>(static_cast<double>(size) / done),
                         all.size() + all.size() / 4));
  }
  for (const Piece& piece : pieces)
    all.insert(all.end(), (piece.*list).begin(), (piece.*list).end());
}

}  // namespace

BareSurface MeshLattice(const Lattice& lattice, const Buffer<Vec3f>& vertices,
                        const std::optional<LatticeClip>& clip, double triangles_per_beam) {
  const size_t count = lattice.struts.size() + lattice.joints.size();
  CheckLimit(count * TrianglesOfBall(kSideCounts[0]), kModelPrimitives);
  const Mesher mesher(lattice, vertices, clip, triangles_per_beam);
  // A few pieces at a time, so that the triangles are not held twice.
  constexpr size_t kGrain = 256;
  constexpr size_t kRound = 64 * kGrain;
  BareSurface surface;
  for (size_t first = 0; first < count; first += kRound) {
    const size_t size = std::min(kRound, count - first);
    std::vector<Piece> pieces((size + kGrain - 1) / kGrain);
    ParallelRanges(size, kGrain, [&](size_t begin, size_t end) {
      pieces[begin / kGrain] = mesher.MeshRange(first + begin, first + end);
    });
    size_t start = surface.mesh.positions.size();
    for (Piece& piece : pieces) {
      for (uint32_t& index : piece.indices) index += static_cast<uint32_t>(start);
      CheckLimit(start += piece.positions.size(), kModelVertices);
    }
    const double done = static_cast<double>(first + size) / static_cast<double>(count);
    Append(pieces, &Piece::positions, done, surface.mesh.positions);
    Append(pieces, &Piece::normals, done, surface.mesh.normals);
    Append(pieces, &Piece::indices, done, surface.mesh.indices);
    Append(pieces, &Piece::properties, done, surface.properties);
  }
  return surface;
}

}  // namespace rasterd
