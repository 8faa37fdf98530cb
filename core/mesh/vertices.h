#pragma once
#include <cstdint>
#include <span>

#include "core/base/parallel.h"
#include "core/math/bounds.h"
#include "core/mesh/mesh.h"

// Ways to rearrange a mesh's vertices while it is being built.
namespace rasterd {

// The buffer of make(0) to make(count - 1), made in parallel.
template <class Make>
auto MakeBuffer(size_t count, const Make& make) {
  constexpr size_t kGrain = 1 << 14;
  Buffer<decltype(make(count))> buffer(count);
  ParallelRanges(count, kGrain, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) buffer[i] = make(i);
  });
  return buffer;
}

// 0, 1, 2 and so on.
inline Buffer<uint32_t> IndicesInOrder(size_t count) {
  return MakeBuffer(count, [](size_t i) { return static_cast<uint32_t>(i); });
}

// values[order[0]], values[order[1]] and so on; empty if `values` is.
template <class T>
Buffer<T> Gather(const Buffer<T>& values, std::span<const uint32_t> order) {
  if (values.empty()) return {};
  return MakeBuffer(order.size(), [&](size_t i) { return values[order[i]]; });
}

// Gives `to` the vertices of `from` that `order` lists, with all attributes. They may be one mesh.
void GatherVertices(const Mesh& from, std::span<const uint32_t> order, Mesh& to);

// Numbers vertices in order of first use, which keeps the rasterizer's reads close together.
class VertexNumbering {
 public:
  explicit VertexNumbering(size_t vertex_count)
      : new_numbers_(MakeBuffer(vertex_count, [](size_t /*vertex*/) { return kUnused; })) {}

  // Rewrites `indices`, and returns the old number of each vertex that they use. Each call starts
  // afresh, and takes time for its own indices only.
  Buffer<uint32_t> Renumber(std::span<uint32_t> indices);

 private:
  static constexpr uint32_t kUnused = UINT32_MAX;
  Buffer<uint32_t> new_numbers_;
};

// Puts the vertices in order of first use, and drops those that are not used.
void OrderVertices(Mesh& mesh);

// Of the finite points.
Bounds BoundsOf(std::span<const Vec3f> points);
Bounds BoundsOf(std::span<const Vec3> points);

}  // namespace rasterd
