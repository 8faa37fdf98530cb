#include "core/mesh/vertices.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>
#include <vector>

#include "core/base/stopping.h"

namespace rasterd {
namespace {

template <class T>
Bounds MeasureFinite(std::span<const Vector3<T>> points) {
  Bounds bounds;
  for (const Vector3<T> p : points) bounds.Add(Vec3{p.x, p.y, p.z});
  return bounds;
}

// Takes four points at a time as twelve numbers, which the compiler keeps in vector registers.
template <class T>
Bounds Measure(std::span<const Vector3<T>> points) {
  constexpr size_t kPoints = 4;
  using Block = std::array<T, 3 * kPoints>;
  Block low{};
  Block high{};
  Block probe{};  // becomes NaN if a number is not finite
  low.fill(std::numeric_limits<T>::infinity());
  high.fill(-std::numeric_limits<T>::infinity());
  const size_t whole = points.size() - points.size() % kPoints;
  for (size_t first = 0; first < whole; first += kPoints) {
    const T* numbers = &points[first].x;
    for (size_t i = 0; i < low.size(); ++i) {
      low[i] = numbers[i] < low[i] ? numbers[i] : low[i];
      high[i] = numbers[i] > high[i] ? numbers[i] : high[i];
      probe[i] += numbers[i] * 0;
    }
  }
  if (probe != Block{}) return MeasureFinite(points);
  Bounds bounds = MeasureFinite(points.subspan(whole));
  for (size_t i = 0; i < low.size(); i += 3) {
    bounds.Add(Bounds{{low[i], low[i + 1], low[i + 2]}, {high[i], high[i + 1], high[i + 2]}});
  }
  return bounds;
}

template <class T>
Bounds MeasureInParallel(std::span<const Vector3<T>> points) {
  constexpr size_t kGrain = 1 << 15;
  std::vector<Bounds> parts(points.size() / kGrain + 1);
  ParallelRanges(points.size(), kGrain, [&](size_t begin, size_t end) {
    parts[begin / kGrain] = Measure(points.subspan(begin, end - begin));
  });
  Bounds bounds;
  for (const Bounds& part : parts) bounds.Add(part);
  return bounds;
}

}  // namespace

void GatherVertices(const Mesh& from, std::span<const uint32_t> order, Mesh& to) {
  to.positions = Gather(from.positions, order);
  to.normals = Gather(from.normals, order);
  to.tangents = Gather(from.tangents, order);
  for (size_t set = 0; set < from.uvs.size(); ++set) to.uvs[set] = Gather(from.uvs[set], order);
  to.colors = Gather(from.colors, order);
}

Buffer<uint32_t> VertexNumbering::Renumber(std::span<uint32_t> indices) {
  Buffer<uint32_t> order(std::min(indices.size(), new_numbers_.size()) + 1);
  uint32_t used = 0;
  // Without a branch, which could not be predicted, and with no store that waits for the count.
  ForEachIndex(indices.size(), [&](size_t i) {
    const uint32_t index = indices[i];
    order[used] = index;
    used += static_cast<uint32_t>(std::exchange(new_numbers_[index], 0) == kUnused);
  });
  order.resize(used);
  ForEachIndex(used, [&](size_t number) { new_numbers_[order[number]] = number; });
  ParallelRanges(indices.size(), 1 << 16, [&](size_t begin, size_t end) {
    for (uint32_t& index : indices.subspan(begin, end - begin)) index = new_numbers_[index];
  });
  ForEachIndex(used, [&](size_t number) { new_numbers_[order[number]] = kUnused; });
  return order;
}

void OrderVertices(Mesh& mesh) {
  const Buffer<uint32_t> order = VertexNumbering(mesh.positions.size()).Renumber(mesh.indices);
  GatherVertices(mesh, order, mesh);
}

Bounds BoundsOf(std::span<const Vec3f> points) { return MeasureInParallel(points); }
Bounds BoundsOf(std::span<const Vec3> points) { return MeasureInParallel(points); }

}  // namespace rasterd
