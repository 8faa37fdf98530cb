#include "core/mesh/normals.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/stopping.h"
#include "core/mesh/smoothing.h"
#include "core/mesh/vertices.h"
#include "core/mesh/weld.h"

namespace rasterd {
namespace {

constexpr Vec3f kZero = {0, 0, 0};

// Puts the vertices in order of first use, and returns their new normals. For now, indices past
// the last vertex stand for copies of `originals`, one for each split normal.
Buffer<Vec3f> Rebuild(Mesh& mesh, Smoothing smoothing, Buffer<uint32_t> originals) {
  const size_t count = mesh.positions.size();
  smoothing.splits.moves = std::vector<Splits::Move>();
  Buffer<uint32_t> order = VertexNumbering(count + originals.size()).Renumber(mesh.indices);
  Buffer<Vec3f> normals = MakeBuffer(order.size(), [&](size_t i) {
    if (order[i] < count) return smoothing.normals[order[i]];
    const size_t copy = order[i] - count;
    order[i] = originals[copy];
    return smoothing.splits.normals[copy];
  });
  smoothing = Smoothing();
  originals = Buffer<uint32_t>();
  GatherVertices(mesh, order, mesh);
  return normals;
}

// These two return the new normals, and carry along any that the mesh has.

Buffer<Vec3f> SmoothWelded(Mesh& mesh, Creases creases) {
  Smoothing smoothing = SmoothTriangles(mesh.positions, mesh.indices, creases);
  Buffer<uint32_t> originals(smoothing.splits.normals.size());
  StopCheck check;
  for (const Splits::Move move : smoothing.splits.moves) {
    check.Step();
    originals[move.normal] = mesh.indices[move.corner];
    mesh.indices[move.corner] = static_cast<uint32_t>(mesh.positions.size()) + move.normal;
  }
  return Rebuild(mesh, std::move(smoothing), std::move(originals));
}

Buffer<Vec3f> Smooth(Mesh& mesh, Creases creases) {
  Welded<Vec3f> places = WeldPositions(mesh.positions);
  if (places.keys.size() == mesh.positions.size()) {
    places = Welded<Vec3f>();
    return SmoothWelded(mesh, creases);
  }
  Smoothing smoothing = SmoothTriangles(places.keys, Gather(places.ids, mesh.indices), creases);
  smoothing.normals = Gather(smoothing.normals, places.ids);
  const std::vector<Splits::Move>& moves = smoothing.splits.moves;
  const Welded<IndexTriple> copies =
      Weld<IndexTriple>(moves.size(), [&](size_t first, std::span<IndexTriple> keys) {
        for (size_t i = 0; i < keys.size(); ++i) {
          keys[i] = {mesh.indices[moves[first + i].corner], moves[first + i].normal, 0};
        }
      });
  ForEachIndex(moves.size(), [&](size_t i) {
    mesh.indices[moves[i].corner] = static_cast<uint32_t>(mesh.positions.size()) + copies.ids[i];
  });
  std::vector<Vec3f> normals;
  Buffer<uint32_t> originals;
  normals.reserve(copies.keys.size());
  originals.reserve(copies.keys.size());
  StopCheck check;
  for (const IndexTriple& copy : copies.keys) {
    check.Step();
    originals.push_back(copy[0]);
    normals.push_back(smoothing.splits.normals[copy[1]]);
  }
  smoothing.splits.normals = std::move(normals);
  return Rebuild(mesh, std::move(smoothing), std::move(originals));
}

// One corner's normal may rightly lean past its triangle's plane, so all three decide together.
bool OpposesWinding(const Mesh& mesh, size_t triangle) {
  const uint32_t* index = &mesh.indices[3 * triangle];
  const Vec3 a = Widen(mesh.positions[index[0]]);
  const Vec3 face = Cross(Widen(mesh.positions[index[1]]) - a, Widen(mesh.positions[index[2]]) - a);
  const Vec3f sum = mesh.normals[index[0]] + mesh.normals[index[1]] + mesh.normals[index[2]];
  return Dot(face, Widen(sum)) < 0;
}

void NegateOpposedNormals(Mesh& mesh) {
  constexpr size_t kGrain = 1 << 14;
  const auto count = static_cast<uint32_t>(mesh.positions.size());
  std::atomic<bool> any = false;
  // For now, the negated twin of vertex i is count + i.
  ParallelRanges(mesh.PrimitiveCount(), kGrain, [&](size_t begin, size_t end) {
    for (size_t triangle = begin; triangle < end; ++triangle) {
      if (!OpposesWinding(mesh, triangle)) continue;
      for (size_t corner = 0; corner < 3; ++corner) mesh.indices[3 * triangle + corner] += count;
      any.store(true, std::memory_order_relaxed);
    }
  });
  if (!any) return;
  const Buffer<uint32_t> order = VertexNumbering(size_t{2} * count).Renumber(mesh.indices);
  GatherVertices(mesh, MakeBuffer(order.size(), [&](size_t i) { return order[i] % count; }), mesh);
  ForEachIndex(order.size(), [&](size_t i) {
    if (order[i] >= count) mesh.normals[i] = -mesh.normals[i];
  });
}

}  // namespace

void GenerateNormals(Mesh& mesh, Creases creases) {
  if (mesh.topology != Topology::kTriangles) return;
  mesh.normals = {};
  mesh.normals = Smooth(mesh, creases);
}

void GenerateWeldedNormals(Mesh& mesh, Creases creases) {
  if (mesh.topology != Topology::kTriangles) return;
  mesh.normals = {};
  mesh.normals = SmoothWelded(mesh, creases);
}

void MendNormals(Mesh& mesh) {
  if (mesh.topology != Topology::kTriangles || mesh.normals.empty()) return;
  mesh.normals = MakeBuffer(mesh.normals.size(), [&](size_t i) {
    return IsFinite(mesh.normals[i]) ? Narrow(Normalize(Widen(mesh.normals[i]))) : kZero;
  });
  if (std::ranges::find(mesh.normals, kZero) != mesh.normals.end()) {
    const Buffer<Vec3f> generated = Smooth(mesh, Creases::kKept);
    ForEachIndex(generated.size(), [&](size_t i) {
      if (mesh.normals[i] == kZero) mesh.normals[i] = generated[i];
    });
  }
  NegateOpposedNormals(mesh);
}

}  // namespace rasterd
