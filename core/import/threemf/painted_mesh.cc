#include "core/import/threemf/painted_mesh.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "core/import/limits.h"
#include "core/import/surface.h"
#include "core/mesh/normals.h"
#include "core/mesh/vertices.h"
#include "core/mesh/weld.h"

namespace rasterd {
namespace {

using Corners = std::array<uint32_t, 3>;

uint64_t EdgeKey(uint32_t a, uint32_t b) { return uint64_t{std::min(a, b)} << 32 | std::max(a, b); }

// Adds vertices in the middle of edges. Vertices at one position share a place, and edges are known
// by their places, so that a cut is seen from both sides of a crease.
class Midpoints {
 public:
  explicit Midpoints(Mesh& mesh)
      : mesh_(mesh), places_(WeldPositions(mesh.positions).ids), ends_a_cut_(places_.size()) {}

  [[nodiscard]] bool IsCut(uint32_t a, uint32_t b) {
    return ends_a_cut_[places_[a]] && ends_a_cut_[places_[b]] &&
           SlotOf(EdgeKey(places_[a], places_[b])).vertex != kNoId;
  }

  uint32_t Between(uint32_t a, uint32_t b) {
    if (2 * cuts_ >= slots_.size()) Grow();
    const uint64_t edge = EdgeKey(places_[a], places_[b]);
    Slot& slot = SlotOf(edge);
    const Vec3f normal = Normalize(mesh_.normals[a] + mesh_.normals[b]);
    if (slot.vertex != kNoId && mesh_.normals[slot.vertex] == normal) return slot.vertex;

    const auto vertex = static_cast<uint32_t>(places_.size());
    CheckLimit(vertex, kModelVertices);
    mesh_.positions.push_back((mesh_.positions[a] + mesh_.positions[b]) * 0.5F);
    mesh_.normals.push_back(normal);
    places_.push_back(slot.vertex != kNoId ? places_[slot.vertex] : vertex);
    ends_a_cut_.push_back(false);
    ends_a_cut_[places_[a]] = ends_a_cut_[places_[b]] = true;
    if (slot.vertex == kNoId) ++cuts_;
    slot = {edge, vertex};
    return vertex;
  }

 private:
  struct Slot {
    uint64_t edge = 0;
    uint32_t vertex = kNoId;
  };

  Slot& SlotOf(uint64_t edge) {
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    size_t at = edge * kGoldenRatio >> (64 - std::countr_zero(slots_.size()));
    while (slots_[at].vertex != kNoId && slots_[at].edge != edge) {
      check_.Step();
      at = (at + 1) & (slots_.size() - 1);
    }
    return slots_[at];
  }

  void Grow() {
    const Buffer<Slot> old = std::exchange(slots_, Buffer<Slot>(2 * slots_.size()));
    ForEachIndex(old.size(), [&](size_t i) {
      if (old[i].vertex != kNoId) SlotOf(old[i].edge) = old[i];
    });
  }

  Mesh& mesh_;
  Buffer<uint32_t> places_;  // for each vertex
  std::vector<bool> ends_a_cut_;
  Buffer<Slot> slots_ = Buffer<Slot>(64);
  size_t cuts_ = 0;
  StopCheck check_;
};

class Cutter {
 public:
  explicit Cutter(Mesh& mesh) : mesh_(mesh), midpoints_(mesh) {}

  PaintedPieces Run(std::span<const PaintCode> codes) {
    for (uint32_t i = 0; i < codes.size(); ++i) {
      const uint32_t* corners = &mesh_.indices[size_t{3} * i];
      PaintReader reader(codes[i]);
      Follow(reader, {corners[0], corners[1], corners[2]}, i, 0);
      pieces_.damaged |= codes[i].size > 0 && reader.IsDamaged();
    }
    mesh_.indices.clear();
    for (const Leaf& leaf : leaves_) Conform(leaf, leaf.corners, {true, true, true});
    return std::move(pieces_);
  }

 private:
  struct Leaf {
    Corners corners;
    uint32_t source;
    uint8_t filament;
  };

  void Follow(PaintReader& reader, const Corners& corners, uint32_t source, int depth) {
    constexpr int kDeepest = 64;
    check_.Step();
    if (depth > kDeepest) reader.Abandon();
    const PaintNode node = reader.Next();
    if (node.split_sides == 0) return leaves_.push_back({corners, source, node.filament});
    const std::array<Corners, 4> children = ChildrenOf(corners, node);
    for (int i = node.split_sides; i >= 0; --i) Follow(reader, children[i], source, depth + 1);
  }

  // The order of each child's corners is the slicers', as its own node counts from them.
  std::array<Corners, 4> ChildrenOf(const Corners& corners, PaintNode node) {
    const uint32_t a = corners[node.corner];
    const uint32_t b = corners[(node.corner + 1) % 3];
    const uint32_t c = corners[(node.corner + 2) % 3];
    if (node.split_sides == 1) {
      const uint32_t bc = midpoints_.Between(b, c);
      return {{{a, b, bc}, {bc, c, a}}};
    }
    const uint32_t ab = midpoints_.Between(a, b);
    const uint32_t ca = midpoints_.Between(c, a);
    if (node.split_sides == 2) return {{{a, ab, ca}, {ab, b, ca}, {b, c, ca}}};
    const uint32_t bc = midpoints_.Between(b, c);
    return {{{a, ab, ca}, {ab, b, bc}, {bc, c, ca}, {ab, bc, ca}}};
  }

  // Follows the cuts that neighbours made in the leaf's sides. Snapping would open cracks there.
  // `outer` says which sides, each from its corner to the next, are part of the leaf's own.
  void Conform(const Leaf& leaf, const Corners& corners, std::array<bool, 3> outer) {
    check_.Step();
    for (size_t side = 0; side < 3; ++side) {
      const uint32_t a = corners[side];
      const uint32_t b = corners[(side + 1) % 3];
      const uint32_t c = corners[(side + 2) % 3];
      if (!outer[side] || !midpoints_.IsCut(a, b)) continue;
      const uint32_t middle = midpoints_.Between(a, b);
      Conform(leaf, {a, middle, c}, {true, false, outer[(side + 2) % 3]});
      Conform(leaf, {middle, b, c}, {true, outer[(side + 1) % 3], false});
      return;
    }
    CheckLimit(pieces_.sources.size(), kModelPrimitives);
    for (const uint32_t corner : corners) mesh_.indices.push_back(corner);
    pieces_.filaments.push_back(leaf.filament);
    pieces_.sources.push_back(leaf.source);
  }

  Mesh& mesh_;
  Midpoints midpoints_;
  Buffer<Leaf> leaves_;
  PaintedPieces pieces_;
  StopCheck check_;
};

}  // namespace

PaintedPieces CutAlongPaint(Mesh& mesh, std::span<const PaintCode> codes) {
  PaintedPieces whole = {.filaments = Buffer<uint8_t>(codes.size(), 0)};
  StopCheck check;
  for (size_t i = 0; i < codes.size(); ++i) {
    check.Step();
    if (codes[i].size == 0) continue;
    PaintReader reader(codes[i]);
    const PaintNode root = reader.Next();
    if (root.split_sides > 0) {
      GenerateNormals(mesh);
      return Cutter(mesh).Run(codes);
    }
    whole.filaments[i] = root.filament;
    whole.damaged |= reader.IsDamaged();
  }
  return whole;
}

}  // namespace rasterd
