#include "core/import/polygon_mesh.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/limits.h"
#include "core/import/point_deformation.h"
#include "core/mesh/normals.h"
#include "core/mesh/point_cloud.h"
#include "core/mesh/polygons.h"
#include "core/mesh/split.h"
#include "core/mesh/triangulate.h"
#include "core/mesh/vertices.h"
#include "core/scene/plain_material.h"

namespace rasterd {
namespace {

template <class T>
T ValueAt(const CornerValues<T>& attribute, size_t corner, T absent) {
  const uint32_t id = attribute.ids[corner];
  return id < attribute.values.size() ? attribute.values[id] : absent;
}

template <class T>
bool HaveOneValue(const CornerValues<T>& attribute, size_t a, size_t b) {
  return attribute.ids.empty() || attribute.ids[a] == attribute.ids[b] ||
         ValueAt(attribute, a, T{}) == ValueAt(attribute, b, T{});
}

template <class T>
Buffer<T> ValuesAt(const CornerValues<T>& attribute, const Buffer<uint32_t>& corners, T absent) {
  if (attribute.ids.empty()) return {};
  return MakeBuffer(corners.size(),
                    [&](size_t i) { return ValueAt(attribute, corners[i], absent); });
}

bool IsUnpainted(std::span<const Color> colors) {
  const auto all_are = [&](float level) {
    return std::ranges::all_of(colors, [&](const Color& color) {
      return color.r == level && color.g == level && color.b == level;
    });
  };
  return all_are(1) || all_are(0);
}

// The corners of the primitives, as places among the polygons' corners. Rewrites the slots and
// the faces to match.
Buffer<uint32_t> CutIntoPrimitives(PolygonMesh& polygons) {
  const auto width = static_cast<size_t>(polygons.topology);
  if (polygons.sizes.empty()) return IndicesInOrder(polygons.corners.size() / width * width);
  // Where each run of polygons starts, among the corners and among the triangles.
  constexpr size_t kGrain = 1 << 13;
  std::vector<std::pair<size_t, size_t>> starts;
  size_t corners = 0;
  size_t triangles = 0;
  FaceNumberer numberer;
  ForEachIndex(polygons.sizes.size(), [&](size_t i) {
    if (i % kGrain == 0) starts.emplace_back(corners, triangles);
    corners += polygons.sizes[i];
    const size_t own = PrimitivesOfFace(polygons.sizes[i], Topology::kTriangles);
    triangles += own;
    numberer.AddFace(own);
  });
  CheckLimit(triangles, kModelPrimitives);
  Buffer<uint32_t> cut(3 * triangles);
  Buffer<uint32_t> slots(polygons.slots.empty() ? 0 : triangles);
  ParallelRanges(polygons.sizes.size(), kGrain, [&](size_t begin, size_t end) {
    auto [corner, triangle] = starts[begin / kGrain];
    std::vector<Vec3f> outline;
    for (size_t i = begin; i < end; corner += polygons.sizes[i++]) {
      const size_t size = polygons.sizes[i];
      if (size < 3) continue;
      const std::span own(&cut[3 * triangle], 3 * (size - 2));
      if (size == 3) {
        std::ranges::copy(std::array{0U, 1U, 2U}, own.begin());
      } else {
        outline.resize(size);
        for (size_t k = 0; k < size; ++k)
          outline[k] = polygons.points[polygons.corners[corner + k]];
        TriangulatePolygon(outline, own);
      }
      for (uint32_t& place : own) place += corner;
      if (!slots.empty()) std::fill_n(&slots[triangle], size - 2, polygons.slots[i]);
      triangle += size - 2;
    }
  });
  polygons.slots = std::move(slots);
  polygons.faces = numberer.Finish(polygons.faces);
  return cut;
}

// Makes one vertex of the corners that have one point and equal values. Files repeat a value for
// each corner, so ids do not tell. Only a point's latest vertices are tried, which bounds the time.
Mesh WeldCorners(const PolygonMesh& polygons, const Buffer<uint32_t>& cut) {
  constexpr int kMostTried = 12;
  Buffer<uint32_t> latest = MakeBuffer(polygons.points.size(), [](size_t) { return kNoId; });
  Buffer<uint32_t> earlier;  // for each vertex, the one before it at its point
  Buffer<uint32_t> sources;  // and its first corner
  Buffer<uint32_t> vertices(polygons.corners.size());
  ForEachIndex(polygons.corners.size(), [&](size_t corner) {
    uint32_t& head = latest[polygons.corners[corner]];
    uint32_t vertex = head;
    for (int tried = 0; vertex != kNoId && tried < kMostTried; vertex = earlier[vertex], ++tried) {
      const uint32_t other = sources[vertex];
      if (HaveOneValue(polygons.normals, corner, other) &&
          HaveOneValue(polygons.uvs[0], corner, other) &&
          HaveOneValue(polygons.uvs[1], corner, other) &&
          HaveOneValue(polygons.colors, corner, other)) {
        vertices[corner] = vertex;
        return;
      }
    }
    earlier.push_back(head);
    vertices[corner] = head = sources.size();
    sources.push_back(corner);
  });
  return {
      .topology = polygons.topology,
      .positions = MakeBuffer(
          sources.size(), [&](size_t i) { return polygons.points[polygons.corners[sources[i]]]; }),
      .normals = ValuesAt(polygons.normals, sources, {0, 0, 0}),
      .uvs = {ValuesAt(polygons.uvs[0], sources, {0, 0}),
              ValuesAt(polygons.uvs[1], sources, {0, 0})},
      .colors = ValuesAt(polygons.colors, sources, kWhite),
      .indices = Gather(vertices, cut),
      .faces = polygons.faces};
}

bool IsGrey(const Color& color) { return color.r == color.g && color.g == color.b; }

}  // namespace

MeshPiece::MeshPiece(uint32_t slot, Mesh mesh, std::shared_ptr<const Deformation> deformation)
    : slot_(slot), faces_(std::make_shared<FaceNumbers>()), deformation_(std::move(deformation)) {
  faces_->source = std::exchange(mesh.faces, faces_);
  mesh_ = FinishMesh(std::move(mesh));
}

void MeshPiece::NumberFacesAfter(const FaceCounts& earlier) {
  faces_->earlier_faces = static_cast<uint32_t>(earlier[mesh_->topology]);
}

Part MeshPiece::WithMaterial(const std::shared_ptr<const Material>& material) {
  Part part = {mesh_, material ? material : PlainMaterial(), deformation_};
  if (mesh_->colors.empty()) return part;
  if (part.material->Map(MapKind::kBaseColor).image && !mesh_->uvs[0].empty()) {
    if (!uncolored_) {
      Mesh mesh = *mesh_;
      mesh.colors = Buffer<Color>();
      uncolored_ = FinishMesh(std::move(mesh));
    }
    part.mesh = uncolored_;
  } else if (IsGrey(part.material->base_color)) {
    if (std::exchange(last_material_, part.material) != part.material) {
      Material white = *part.material;
      white.base_color = {1, 1, 1, white.base_color.a};
      last_under_colors_ = std::make_shared<const Material>(std::move(white));
    }
    part.material = last_under_colors_;
  }
  return part;
}

std::vector<MeshPiece> MakePieces(PolygonMesh polygons) {
  CheckLimit(polygons.corners.size(), kModelVertices);
  if (IsUnpainted(polygons.colors.values)) polygons.colors = {};
  const Buffer<uint32_t> cut = CutIntoPrimitives(polygons);
  if (cut.empty()) return {};
  Mesh whole = WeldCorners(polygons, cut);
  polygons.normals = {};
  polygons.uvs = {};
  polygons.colors = {};
  // A corner of a skipped polygon has a vertex too.
  if (std::ranges::any_of(polygons.sizes, [](uint32_t size) { return size < 3; })) {
    OrderVertices(whole);
  }
  EnsureNormals(whole);

  std::optional<PointDeformation> deformation;
  Buffer<uint32_t> points;  // of the vertices
  if (!polygons.sequences.empty() || !polygons.weights.empty()) {
    deformation.emplace(polygons);
    points = MakeBuffer(whole.positions.size(), [](size_t) { return uint32_t{0}; });
    ForEachIndex(cut.size(),
                 [&](size_t i) { points[whole.indices[i]] = polygons.corners[cut[i]]; });
  } else if (whole.topology == Topology::kPoints) {
    CompletePointCloud(whole);
  }
  std::vector<MeshPiece> pieces;
  SplitMesh(std::move(whole), polygons.slots, [&](uint32_t slot, Mesh mesh, auto vertices) {
    pieces.emplace_back(
        slot, std::move(mesh),
        deformation ? deformation->ForVertices(vertices.empty() ? points : Gather(points, vertices))
                    : nullptr);
  });
  return pieces;
}

}  // namespace rasterd
