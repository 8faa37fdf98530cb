#include "core/import/threemf/slice_mesh.h"

#include <algorithm>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/limits.h"
#include "core/import/pieces.h"
#include "core/import/recentre.h"

namespace rasterd {
namespace {

// The walls of one slice, and the ledges under it.
struct Piece {
  void AddTriangle(size_t a, size_t b, size_t c, const TriangleProperties& look) {
    for (const size_t corner : {a, b, c}) indices.push_back(static_cast<uint32_t>(corner));
    if (look == kNoProperties) return;
    properties.resize(indices.size() / 3, kNoProperties);
    properties.back() = look;
  }

  std::vector<Vec3> positions;
  std::vector<uint32_t> indices;
  std::vector<TriangleProperties> properties;
};

void AddWalls(const Slice& slice, size_t polygon, bool closed, Piece& piece) {
  const std::vector<SlicePoint>& points = slice.outline[polygon];
  const std::vector<TriangleProperties>& looks = slice.properties[polygon];
  const size_t first = piece.positions.size();
  ForEachIndex(points.size(), [&](size_t i) {
    piece.positions.push_back({points[i].x, points[i].y, slice.bottom});
    piece.positions.push_back({points[i].x, points[i].y, slice.top});
    if (!closed && i + 1 == points.size()) return;
    const size_t from = first + 2 * i;
    const size_t to = first + 2 * ((i + 1) % points.size());
    const auto [group, entries] = looks.empty() ? kNoProperties : looks[i];
    piece.AddTriangle(from, to, to + 1, {group, {entries[0], entries[1], entries[1]}});
    piece.AddTriangle(from, to + 1, from + 1, {group, {entries[0], entries[1], entries[0]}});
  });
}

// Only segments have a look, so a slice's ledges take that of its first.
TriangleProperties LedgeLookOf(const Slice& slice) {
  if (slice.properties.empty() || slice.properties[0].empty()) return kNoProperties;
  const TriangleProperties& first = slice.properties[0][0];
  return {first.group, {first.entries[0], kNoId, kNoId}};
}

void AddLedges(const Slice& lower, const Slice& upper, double z, Piece& piece) {
  const std::vector<Ledge> ledges = LedgesBetween(lower.outline, upper.outline);
  ForEachIndex(ledges.size(), [&](size_t i) {
    const std::array<SlicePoint, 4>& corners = ledges[i].corners;
    const bool faces_up = ledges[i].faces_up;
    const size_t first = piece.positions.size();
    for (const SlicePoint corner : corners) piece.positions.push_back({corner.x, corner.y, z});
    const TriangleProperties look = LedgeLookOf(faces_up ? lower : upper);
    const auto add = [&](size_t b, size_t c) {
      piece.AddTriangle(first, first + (faces_up ? b : c), first + (faces_up ? c : b), look);
    };
    if (corners[0].x < corners[1].x) add(1, 2);
    if (corners[3].x < corners[2].x) add(2, 3);
  });
}

}  // namespace

SliceMesh MeshSlices(const SliceStack& stack) {
  static const Slice kAir;
  const std::vector<Slice>& slices = stack.slices;
  std::vector<Piece> pieces(slices.size() + 1);
  ParallelFor(pieces.size(), [&](size_t i) {
    const Slice& lower = i > 0 ? slices[i - 1] : kAir;
    const Slice& upper = i < slices.size() ? slices[i] : kAir;
    for (size_t polygon = 0; polygon < upper.outline.size(); ++polygon) {
      AddWalls(upper, polygon, stack.solid, pieces[i]);
    }
    if (stack.solid) AddLedges(lower, upper, i > 0 ? lower.top : upper.bottom, pieces[i]);
  });
  const std::vector<size_t> vertices =
      StartsOf(pieces, [](const Piece& piece) { return piece.positions.size(); });
  const std::vector<size_t> triangles =
      StartsOf(pieces, [](const Piece& piece) { return piece.indices.size() / 3; });
  CheckLimit(vertices.back(), kModelVertices);
  ParallelFor(pieces.size(), [&](size_t i) {
    for (uint32_t& index : pieces[i].indices) index += static_cast<uint32_t>(vertices[i]);
  });
  Recentred placed = Recentre(Join(pieces, &Piece::positions));
  BareSurface surface;
  surface.mesh.positions = std::move(placed.positions);
  surface.mesh.indices = Join(pieces, &Piece::indices);
  surface.properties = JoinPadded(pieces, &Piece::properties, triangles, kNoProperties);
  return {std::move(surface), placed.origin};
}

}  // namespace rasterd
