#include "core/scene/strays.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/stopping.h"
#include "core/mesh/vertices.h"
#include "core/scene/extent.h"
#include "core/scene/face_marks.h"

namespace rasterd {
namespace {

using MeshPointer = std::shared_ptr<const Mesh>;

// Of a mesh's triangles or points, at least this many are looked at first. If they span the mesh,
// nothing in it is far out, and the rest are not read.
constexpr size_t kSampled = 1024;

size_t SampleStep(const Mesh& mesh) { return (mesh.PrimitiveCount() / kSampled) | 1; }

Vec3 CornerOf(const Mesh& mesh, size_t index) { return Widen(mesh.positions[mesh.indices[index]]); }

// Corners in one line keep a little area once they are rounded to floats.
bool SpanAnArea(Vec3 a, Vec3 b) {
  constexpr double kThinnest = 1e-7;
  return Length(Cross(a, b)) > kThinnest * std::max(Dot(a, a), Dot(b, b));
}

bool HasArea(const Mesh& mesh, size_t triangle) {
  const Vec3 first = CornerOf(mesh, 3 * triangle);
  return SpanAnArea(CornerOf(mesh, 3 * triangle + 1) - first,
                    CornerOf(mesh, 3 * triangle + 2) - first);
}

Bounds BoundsOfAreas(const Mesh& mesh, size_t begin, size_t end, size_t step) {
  Bounds box;
  for (size_t t = begin; t < end; t += step) {
    const auto is_held = [&](size_t corner) { return Holds(box, CornerOf(mesh, 3 * t + corner)); };
    if ((is_held(0) && is_held(1) && is_held(2)) || !HasArea(mesh, t)) continue;
    for (size_t corner = 0; corner < 3; ++corner) box.Add(CornerOf(mesh, 3 * t + corner));
  }
  return box;
}

// The box of the triangles that have an area.
Bounds BodyOfTriangles(const Mesh& mesh) {
  constexpr size_t kGrain = 1 << 15;
  const size_t count = mesh.PrimitiveCount();
  const size_t step = SampleStep(mesh);
  Bounds box = BoundsOfAreas(mesh, 0, count, step);
  if (step == 1) return box;
  if (Diagonal(box) > 0.9 * Diagonal(mesh.bounds)) return mesh.bounds;
  std::vector<Bounds> parts(count / kGrain + 1);
  ParallelRanges(count, kGrain, [&](size_t begin, size_t end) {
    parts[begin / kGrain] = BoundsOfAreas(mesh, begin, end, 1);
  });
  for (const Bounds& part : parts) box.Add(part);
  return box;
}

// How far sorted values go on from `edge` before the first gap wider than `gap`.
template <class Iterator>
double EndOfRun(Iterator edge, Iterator end, double gap) {
  const auto is_gap = [&](double a, double b) { return std::abs(a - b) > gap; };
  return *std::min(std::adjacent_find(edge, end, is_gap), end - 1);
}

// Of a smaller cloud, each point matters.
constexpr size_t kFewestPoints = 200;
constexpr double kClearlySmaller = 0.9;

// The box of a cloud's body. Outliers are in the outer hundredth along an axis, and beyond a gap of
// a tenth of the body's length: so a thin mast stays.
std::optional<Bounds> BodyOfCloud(const std::vector<Vec3>& sample) {
  if (sample.size() < kFewestPoints) return std::nullopt;
  std::array<std::vector<double>, 3> coordinates;
  const auto count = std::ssize(sample);
  const ptrdiff_t outer = count / 100;
  double gap = 0;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double>& values = coordinates[axis];
    for (const Vec3 point : sample) values.push_back(point[axis]);
    std::ranges::sort(values);
    gap = std::max(gap, (values[count - 1 - outer] - values[outer]) / 10);
  }
  if (gap == 0) return std::nullopt;
  Bounds body;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& values = coordinates[axis];
    body.low[axis] = EndOfRun(values.rend() - 1 - outer, values.rend(), gap) - gap;
    body.high[axis] = EndOfRun(values.end() - 1 - outer, values.end(), gap) + gap;
  }
  return body;
}

// Scanners put the points that they could not measure here, or all at one spot outside the rest.
constexpr Vec3 kOrigin = {0, 0, 0};

// That spot, or else kOrigin.
Vec3 HeapOfInvalidPoints(const std::vector<Vec3>& sample) {
  for (int axis = 0; axis < 3 && sample.size() >= kFewestPoints; ++axis) {
    const auto [least, most] = std::ranges::minmax(sample, {}, [&](Vec3 p) { return p[axis]; });
    for (const Vec3 spot : {least, most}) {
      if (std::ranges::count(sample, spot) * 100 < std::ssize(sample)) continue;
      Bounds rest;
      for (const Vec3 point : sample) {
        if (point != spot) rest.Add(point);
      }
      Bounds whole = rest;
      whole.Add(spot);
      if (Diagonal(rest) < kClearlySmaller * Diagonal(whole)) return spot;
    }
  }
  return kOrigin;
}

template <class Keep>
MeshPointer PointsOf(const Mesh& mesh, const Keep& keep) {
  Mesh kept = {.topology = Topology::kPoints};
  kept.positions.reserve(mesh.positions.size());
  ForEachIndex(mesh.positions.size(), [&](size_t vertex) {
    if (keep(vertex, Widen(mesh.positions[vertex])))
      kept.positions.push_back(mesh.positions[vertex]);
  });
  return FinishMesh(std::move(kept));
}

TrimmedMesh TrimCloud(const MeshPointer& mesh) {
  // One point at 0,0,0 may be meant.
  constexpr size_t kFewestInHeap = 2;
  // The tails of ordinary scatter have gaps too, but do not double its size.
  constexpr double kFarSmaller = 0.5;
  std::vector<Vec3> sample;
  for (size_t i = 0; i < mesh->indices.size(); i += (SampleStep(*mesh) / 4) | 1) {
    sample.push_back(CornerOf(*mesh, i));
  }
  size_t sampled_invalid =
      std::erase_if(sample, [](Vec3 point) { return !IsFinite(point) || point == kOrigin; });
  const Vec3 heap = HeapOfInvalidPoints(sample);
  sampled_invalid += std::erase(sample, heap);
  const Bounds body = BodyOfCloud(sample).value_or(mesh->bounds);
  if (sampled_invalid == 0 && Holds(body, mesh->bounds)) return {mesh};

  const bool has_zeros =
      std::cmp_greater_equal(std::ranges::count(mesh->positions, Narrow(kOrigin)), kFewestInHeap);
  const MeshPointer valid = PointsOf(*mesh, [&](size_t /*vertex*/, Vec3 point) {
    return point == kOrigin ? !has_zeros : IsFinite(point) && point != heap;
  });
  if (Diagonal(valid->bounds) == 0) return {mesh};
  const size_t invalid = mesh->positions.size() - valid->positions.size();
  if (!Holds(body, valid->bounds)) {
    const MeshPointer near =
        PointsOf(*valid, [&](size_t /*vertex*/, Vec3 point) { return Holds(body, point); });
    const size_t outliers = valid->positions.size() - near->positions.size();
    if (outliers <= valid->positions.size() / 50 &&
        Diagonal(near->bounds) <= kFarSmaller * Diagonal(valid->bounds)) {
      return {near, invalid, outliers};
    }
  }
  return {invalid > 0 ? valid : mesh, invalid};
}

}  // namespace

bool IsInvisible(const Material& material) {
  return material.alpha_mode == AlphaMode::kMask
             ? material.base_color.a < material.alpha_cutoff
             : material.alpha_mode == AlphaMode::kBlend && material.base_color.a <= 0;
}

bool HasExtent(const Item& item) {
  const Mesh& mesh = *item.mesh;
  if (mesh.topology != Topology::kTriangles) return !mesh.bounds.IsEmpty();
  const Mat4& m = item.transform;
  StopCheck check;
  for (size_t t = 0; t < mesh.PrimitiveCount(); ++t) {
    check.Step();
    const auto side = [&](size_t corner) {
      return TransformDirection(m, CornerOf(mesh, 3 * t + corner) - CornerOf(mesh, 3 * t));
    };
    if (Length(Cross(side(1), side(2))) > 0) return true;
  }
  return false;
}

TrimmedMesh WithoutStrays(const MeshPointer& mesh) {
  if (mesh->topology == Topology::kLines) return {mesh};
  if (mesh->topology == Topology::kPoints) return TrimCloud(mesh);
  const Bounds body = BodyOfTriangles(*mesh);
  if (Holds(body, mesh->bounds)) return {mesh};
  return {PointsOf(*mesh, [&](size_t /*vertex*/, Vec3 point) { return Holds(body, point); })};
}

MeshPointer WithoutBackdrop(const Mesh& mesh, const FaceMarks& marks) {
  std::vector<uint8_t> used(mesh.positions.size());
  ForEachIndex(mesh.indices.size(), [&](size_t i) {
    if (!Has(&marks, i / 3, FaceMarks::kBackdrop)) used[mesh.indices[i]] = 1;
  });
  return PointsOf(mesh, [&](size_t vertex, Vec3 /*point*/) { return used[vertex] != 0; });
}

}  // namespace rasterd
