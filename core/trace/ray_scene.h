#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/scene/scene.h"
#include "core/trace/bvh.h"

// A scene's triangles, ready for rays. They lie in the ray space: the world, moved and scaled so
// that floats hold it well.
namespace rasterd {

inline constexpr uint32_t kNoItem = UINT32_MAX;

// One leaf. The places that it does not fill hold NaN.
struct alignas(32) TriangleBlock {
  std::array<std::array<std::array<float, kBvhWidth>, 3>, 3> corners;  // by corner and axis
  std::array<uint32_t, kBvhWidth> items, triangles;
};

struct TriangleTree {
  Buffer<BvhNode> nodes;
  Buffer<TriangleBlock> blocks;
};

// An item whose mesh has a tree of its own, since copies of all would take too much memory.
struct Instance {
  uint32_t item;
  uint32_t tree;
  Mat4 to_tree;  // from the ray space
};

struct RayScene {
  // The items must outlive it.
  explicit RayScene(std::span<const Item> scene_items);

  [[nodiscard]] std::array<Vec3f, 3> CornersOf(uint32_t item, uint32_t triangle) const;

  std::span<const Item> items;
  Vec3 centre = {0, 0, 0};  // in the world
  double scale = 1;         // a power of two
  Mat4 from_world;
  std::vector<uint8_t> is_solid;     // by item: no light gets through it
  std::vector<uint8_t> is_mirrored;  // likewise

  TriangleTree loose;  // all that is not an instance
  std::vector<TriangleTree> of_meshes;
  Buffer<BvhNode> over_instances;
  std::vector<Instance> instances;  // as its leaves
};

}  // namespace rasterd
