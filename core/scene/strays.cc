#include "core/scene/strays.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>
#include <vector>

#include "core/base/stopping.h"
#include "core/mesh/vertices.h"

namespace rasterd {
namespace {

using MeshPointer = std::shared_ptr<const Mesh>;

// Of a mesh's triangles or points, at least this many are looked at first. If they span the mesh,
// nothing in it is far out, and the rest are not read.
constexpr size_t kSampled = 1024;

size_t SampleStep(const Mesh& mesh) { return (mesh.PrimitiveCount() / kSampled) | 1; }

double Diagonal(const Bounds& box) { return box.IsEmpty() ? 0 : Length(box.Size()); }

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
    if (!HasArea(mesh, t)) continue;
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

// The box of a cloud's body. Outliers are in the outer hundredth along an axis, and beyond a gap of
// a tenth of the body's length: so a thin mast stays.
Bounds BodyOfCloud(const Mesh& mesh) {
  constexpr size_t kFewest = 200;
  std::array<std::vector<double>, 3> coordinates;
  for (size_t i = 0; i < mesh.indices.size(); i += (SampleStep(mesh) / 4) | 1) {
    const Vec3 point = CornerOf(mesh, i);
    for (int axis = 0; axis < 3 && IsFinite(point); ++axis)
      coordinates[axis].push_back(point[axis]);
  }
  const auto count = std::ssize(coordinates[0]);
  if (std::cmp_less(count, kFewest)) return mesh.bounds;
  const ptrdiff_t outer = count / 100;
  double gap = 0;
  for (std::vector<double>& values : coordinates) {
    std::ranges::sort(values);
    gap = std::max(gap, (values[count - 1 - outer] - values[outer]) / 10);
  }
  if (gap == 0) return mesh.bounds;
  Bounds body;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& values = coordinates[axis];
    body.low[axis] = EndOfRun(values.rend() - 1 - outer, values.rend(), gap) - gap;
    body.high[axis] = EndOfRun(values.end() - 1 - outer, values.end(), gap) + gap;
  }
  return body;
}

bool Holds(const Bounds& box, Vec3 p) {
  return p.x >= box.low.x && p.y >= box.low.y && p.z >= box.low.z && p.x <= box.high.x &&
         p.y <= box.high.y && p.z <= box.high.z;
}

MeshPointer Trim(const MeshPointer& mesh, Warnings& warnings) {
  if (mesh->topology == Topology::kLines) return mesh;
  const bool is_cloud = mesh->topology == Topology::kPoints;
  const Bounds body = is_cloud ? BodyOfCloud(*mesh) : BodyOfTriangles(*mesh);
  if (Holds(body, mesh->bounds.low) && Holds(body, mesh->bounds.high)) return mesh;
  Mesh kept = {.topology = Topology::kPoints};
  kept.positions.reserve(mesh->positions.size());
  size_t outliers = 0;
  StopCheck check;
  for (const Vec3f position : mesh->positions) {
    check.Step();
    if (Holds(body, Widen(position))) {
      kept.positions.push_back(position);
    } else if (IsFinite(position)) {
      ++outliers;
    }
  }
  MeshPointer trimmed = FinishMesh(std::move(kept));
  if (!is_cloud) return trimmed;
  const bool are_few = outliers <= mesh->positions.size() / 50;
  if (!are_few || Diagonal(trimmed->bounds) > 0.9 * Diagonal(mesh->bounds)) return mesh;
  warnings.Add(
      {"outliers", fmt::format("The framing leaves out {} of a cloud's {} points, as far from the "
                               "rest. To see them, use a look_at camera.",
                               outliers, mesh->positions.size())});
  return trimmed;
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

std::optional<Scene> WithoutStrays(const Scene& scene, Warnings& warnings) {
  std::map<const Mesh*, MeshPointer> trimmed;
  const auto shows = [&](const Item& item) {
    ThrowIfStopped();
    MeshPointer& mesh = trimmed[item.mesh.get()];
    if (!mesh) mesh = Trim(item.mesh, warnings);
    return !mesh->bounds.IsEmpty() && !IsInvisible(*item.material) && HasExtent(item);
  };
  const auto is_whole = [&](const Item& item) {
    return shows(item) && trimmed[item.mesh.get()] == item.mesh;
  };
  if (std::ranges::all_of(scene.items, is_whole)) return std::nullopt;
  Scene framed = {.upright = scene.upright};
  for (const Item& item : scene.items) {
    if (shows(item))
      framed.items.push_back({trimmed[item.mesh.get()], item.material, item.transform});
  }
  if (framed.items.empty()) return std::nullopt;
  return framed;
}

}  // namespace rasterd
