#include "core/import/threemf/booleans.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/limits.h"
#include "core/import/pieces.h"
#include "core/import/recentre.h"
#include "core/import/threemf/cutting.h"
#include "core/mesh/face_numbers.h"
#include "core/mesh/normals.h"
#include "core/mesh/polygons.h"
#include "core/mesh/vertices.h"

namespace rasterd {
namespace {

// The triangles of a part where it is placed. A mirrored one is wound the other way again.
class PlacedTriangles {
 public:
  explicit PlacedTriangles(const PlacedPart& placed)
      : mesh(*placed.part->mesh),
        to_normals(NormalMatrix(placed.transform)),
        transform_(placed.transform),
        mirrored_(Determinant3(placed.transform) < 0) {}

  [[nodiscard]] std::array<uint32_t, 3> VerticesOf(size_t triangle) const {
    const uint32_t* first = &mesh.indices[3 * triangle];
    return {first[0], first[mirrored_ ? 2 : 1], first[mirrored_ ? 1 : 2]};
  }
  [[nodiscard]] FaceCorners CornersOf(size_t triangle) const {
    FaceCorners corners{};
    std::ranges::transform(VerticesOf(triangle), corners.begin(), [&](uint32_t vertex) {
      return TransformPoint(transform_, Widen(mesh.positions[vertex]));
    });
    return corners;
  }

  const Mesh& mesh;
  const Mat4 to_normals;

 private:
  Mat4 transform_;
  bool mirrored_;
};

SolidsMesh SolidsOf(std::span<const Operand> operands) {
  std::vector<SolidsMesh::Face> faces;
  for (uint32_t solid = 0; solid < operands.size(); ++solid) {
    for (const PlacedPart& placed : operands[solid]) {
      ThrowIfStopped();
      const PlacedTriangles triangles(placed);
      CheckLimit(faces.size() + triangles.mesh.PrimitiveCount(), kModelPrimitives);
      ForEachIndex(triangles.mesh.PrimitiveCount(), [&](size_t i) {
        faces.push_back({triangles.CornersOf(i), solid});
      });
    }
  }
  return SolidsMesh(std::move(faces));
}

// Every corner of a kept shard's triangles, as a point of the triangle that it was cut from.
struct KeptCorner {
  uint32_t triangle;
  Vec3f position;
  Vec3f weights;
};

class Combiner {
 public:
  Combiner(BooleanOperation operation, std::span<const Operand> operands)
      : operation_(operation),
        operands_(operands),
        solids_(SolidsOf(operands)),
        origin_(Recentre(Buffer<Vec3>{solids_.Box().low, solids_.Box().high}).origin) {}

  [[nodiscard]] Node Run() const {
    Node node = {.transform = Translation(origin_)};
    for (uint32_t solid = 0; solid < operands_.size(); ++solid) {
      for (const PlacedPart& placed : operands_[solid]) {
        const PlacedTriangles triangles(placed);
        const Buffer<KeptCorner> corners = Cut(triangles, solid);
        if (corners.empty()) continue;
        node.parts.push_back({FinishMesh(MeshOf(triangles, corners)), placed.part->material});
      }
    }
    return node;
  }

 private:
  enum class Fate { kDropped, kKept, kReversed };

  [[nodiscard]] bool IsInResult(const std::vector<uint32_t>& around) const {
    if (operation_ == BooleanOperation::kIntersection) return around.size() == operands_.size();
    return around.size() == 1 && around[0] == 0;
  }

  // The result's surface has the result on one side only.
  [[nodiscard]] Fate FateOf(const Shard::Sides& sides, uint32_t solid) const {
    std::vector<uint32_t> front = solids_.Around(sides.front);
    std::vector<uint32_t> back = solids_.Around(sides.back);
    std::erase(front, solid);
    std::erase(back, solid);
    // Where operands share a face, the first gives it.
    std::vector<uint32_t> sharing;
    std::ranges::set_symmetric_difference(front, back, std::back_inserter(sharing));
    if (!sharing.empty() && sharing[0] < solid) return Fate::kDropped;
    back.push_back(solid);
    if (IsInResult(front) == IsInResult(back)) return Fate::kDropped;
    return IsInResult(back) ? Fate::kKept : Fate::kReversed;
  }

  [[nodiscard]] Buffer<KeptCorner> Cut(const PlacedTriangles& triangles, uint32_t solid) const {
    constexpr size_t kGrain = 256;
    struct Piece {
      std::vector<KeptCorner> corners;
    };
    const size_t count = triangles.mesh.PrimitiveCount();
    std::vector<Piece> pieces((count + kGrain - 1) / kGrain);
    ParallelRanges(count, kGrain, [&](size_t begin, size_t end) {
      for (auto i = static_cast<uint32_t>(begin); i < end; ++i) {
        const FaceCorners whole = triangles.CornersOf(i);
        for (Shard& shard : CutBySolids(whole, solids_, solid)) {
          const Fate fate = FateOf(shard.SidesAlong(NormalOf(whole), solids_), solid);
          if (fate == Fate::kDropped) continue;
          if (fate == Fate::kReversed) std::ranges::reverse(shard.corners);
          AppendFan(shard.corners, pieces[begin / kGrain].corners, [&](const Shard::Corner& c) {
            return KeptCorner{i, Narrow(c.position - origin_), Narrow(c.weights)};
          });
        }
      }
    });
    return Join(pieces, &Piece::corners);
  }

  static Mesh MeshOf(const PlacedTriangles& triangles, const Buffer<KeptCorner>& corners) {
    CheckLimit(corners.size(), kModelVertices);
    // Mixes the floats of one attribute.
    const auto mix = [&]<class T>(const Buffer<T>& values, auto... channels) {
      return MakeBuffer(values.empty() ? 0 : corners.size(), [&](size_t i) {
        const auto [a, b, c] = triangles.VerticesOf(corners[i].triangle);
        return T{Dot(corners[i].weights,
                     Vec3f{values[a].*channels, values[b].*channels, values[c].*channels})...};
      });
    };
    const Mesh& whole = triangles.mesh;
    Mesh mesh;
    mesh.positions = MakeBuffer(corners.size(), [&](size_t i) { return corners[i].position; });
    mesh.normals = mix(whole.normals, &Vec3f::x, &Vec3f::y, &Vec3f::z);
    mesh.uvs[0] = mix(whole.uvs[0], &Vec2f::x, &Vec2f::y);
    mesh.colors = mix(whole.colors, &Color::r, &Color::g, &Color::b, &Color::a);
    mesh.indices = IndicesInOrder(corners.size());
    mesh.faces = ListedFaces(
        MakeBuffer(mesh.PrimitiveCount(), [&](size_t i) { return corners[3 * i].triangle; }),
        whole.faces);
    ForEachIndex(mesh.normals.size(), [&](size_t i) {
      mesh.normals[i] = Narrow(TransformDirection(triangles.to_normals, Widen(mesh.normals[i])));
    });
    MendNormals(mesh);
    return mesh;
  }

  BooleanOperation operation_;
  std::span<const Operand> operands_;
  SolidsMesh solids_;
  Vec3 origin_;
};

}  // namespace

Node Combine(BooleanOperation operation, std::span<const Operand> operands) {
  return Combiner(operation, operands).Run();
}

}  // namespace rasterd
