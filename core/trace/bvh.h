#pragma once
#include <array>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/math/vector.h"

// A tree of boxes with eight children to a node.
namespace rasterd {

inline constexpr int kBvhWidth = 8;
inline constexpr int kMostBvhLevels = 45;

struct alignas(32) BvhNode {
  // The low x, y and z of each child, and then the high ones. A missing child's box is inside out.
  std::array<float, size_t{6} * kBvhWidth> planes;
  std::array<int32_t, kBvhWidth> children;  // a node, or the complement of a leaf
};

// Its box must be finite.
struct Boxed {
  Vec3f low;
  uint32_t item;
  Vec3f high;
  uint32_t triangle;
};

struct Bvh {
  Buffer<BvhNode> nodes;  // the first is the root
  Buffer<std::span<const Boxed>> leaves;
};

// By Wald's binned surface area heuristic. It reorders the things, which the leaves then point at.
// `most_in_leaf` is a power of two.
Bvh BuildBvh(std::span<Boxed> things, size_t most_in_leaf);

}  // namespace rasterd
