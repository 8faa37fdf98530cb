#include "core/trace/ray_scene.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/scene/extent.h"
#include "core/shade/pbr/features.h"

namespace rasterd {
namespace {

using Corners = std::array<Vec3f, 3>;
constexpr size_t kGrain = 1 << 14;

// With the very arithmetic of VertexValues, so that a shaded point lies on the triangle that rays
// meet.
class Placer {
 public:
  explicit Placer(const Mat4& m) {
    for (int k = 0; k < 4; ++k) columns_[k] = Narrow({m[0][k], m[1][k], m[2][k]});
  }

  [[nodiscard]] Corners CornersOf(const Mesh& mesh, size_t triangle) const {
    const auto place = [&](size_t corner) {
      const Vec3f p = mesh.positions[mesh.indices[3 * triangle + corner]];
      return columns_[0] * p.x + columns_[1] * p.y + columns_[2] * p.z + columns_[3];
    };
    return {place(0), place(1), place(2)};
  }

 private:
  std::array<Vec3f, 4> columns_{};
};

size_t TrianglesOf(const Mesh& mesh) {
  return mesh.topology == Topology::kTriangles ? mesh.PrimitiveCount() : 0;
}

double ScaleFor(const Bounds& bounds) {
  int exponent = 0;
  std::frexp(Diagonal(bounds), &exponent);
  return std::ldexp(1.0, -exponent);
}

// Where most triangles are, which is where floats should be finest.
Vec3 WeightedCentre(std::span<const Item> items) {
  Vec3 sum = {0, 0, 0};
  double total = 0;
  for (const Item& item : items) {
    const Bounds box = TransformBox(item.transform, item.mesh->bounds);
    if (box.IsEmpty()) continue;
    const auto weight = static_cast<double>(TrianglesOf(*item.mesh));
    sum += box.Centre() * weight;
    total += weight;
  }
  return total > 0 && IsFinite(sum) ? sum / total : Vec3{0, 0, 0};
}

// A stray point must not coarsen the space.
Bounds BoundsOfTriangles(std::span<const Item> items) {
  Bounds bounds;
  for (const Item& item : items) {
    if (TrianglesOf(*item.mesh) > 0) bounds.Add(TransformBox(item.transform, item.mesh->bounds));
  }
  return bounds.IsEmpty() ? LooseBounds(items) : bounds;
}

struct Part {
  const Mesh* mesh;
  Placer placer;
  uint32_t item;
  size_t first;  // among the tree's triangles
};

TriangleTree BuildTree(const std::vector<Part>& parts, size_t count) {
  // Until the blocks are filled, `item` is the place of a triangle's part.
  Buffer<Boxed> things(count);
  ParallelRanges(count, kGrain, [&](size_t begin, size_t end) {
    auto part = std::ranges::upper_bound(parts, begin, {}, &Part::first) - 1;
    for (size_t i = begin; i < end; ++i) {
      while (i - part->first >= TrianglesOf(*part->mesh)) ++part;
      const auto [a, b, c] = part->placer.CornersOf(*part->mesh, i - part->first);
      things[i] = {
          {std::min({a.x, b.x, c.x}), std::min({a.y, b.y, c.y}), std::min({a.z, b.z, c.z})},
          IsFinite(a + b + c) ? static_cast<uint32_t>(part - parts.begin()) : kNoItem,
          {std::max({a.x, b.x, c.x}), std::max({a.y, b.y, c.y}), std::max({a.z, b.z, c.z})},
          static_cast<uint32_t>(i - part->first)};
    }
  });
  std::erase_if(things, [](const Boxed& thing) { return thing.item == kNoItem; });

  Bvh bvh = BuildBvh(things, kBvhWidth);
  TriangleTree tree = {std::move(bvh.nodes), Buffer<TriangleBlock>(bvh.leaves.size())};
  ParallelRanges(tree.blocks.size(), kGrain / kBvhWidth, [&](size_t begin, size_t end) {
    constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();
    for (size_t i = begin; i < end; ++i) {
      TriangleBlock& block = tree.blocks[i];
      for (size_t k = 0; k < kBvhWidth; ++k) {
        Corners corners = {{{kNaN, kNaN, kNaN}, {kNaN, kNaN, kNaN}, {kNaN, kNaN, kNaN}}};
        if (k < bvh.leaves[i].size()) {
          const Boxed& thing = bvh.leaves[i][k];
          const Part& part = parts[thing.item];
          corners = part.placer.CornersOf(*part.mesh, thing.triangle);
          block.items[k] = part.item;
          block.triangles[k] = thing.triangle;
        }
        for (int corner = 0; corner < 3; ++corner) {
          block.corners[corner][0][k] = corners[corner].x;
          block.corners[corner][1][k] = corners[corner].y;
          block.corners[corner][2][k] = corners[corner].z;
        }
      }
    }
  });
  return tree;
}

// The meshes that are worth a tree of their own, each with its number.
std::map<const Mesh*, uint32_t> SharedMeshes(std::span<const Item> items) {
  constexpr size_t kFewCopies = 1 << 19;  // of triangles, which are faster to trace than instances
  constexpr size_t kLeastTriangles = 4;
  std::map<const Mesh*, size_t> uses;
  size_t copies = 0;
  for (const Item& item : items) {
    ThrowIfStopped();
    if (uses[item.mesh.get()]++ > 0) copies += TrianglesOf(*item.mesh);
  }
  std::map<const Mesh*, uint32_t> shared;
  for (const Item& item : items) {
    const Mesh& mesh = *item.mesh;
    if (copies > kFewCopies && uses[&mesh] > 1 && TrianglesOf(mesh) >= kLeastTriangles &&
        !mesh.bounds.IsEmpty()) {
      shared.try_emplace(&mesh, shared.size());
    }
  }
  return shared;
}

Mat4 ToOwnTree(const Mesh& mesh) {
  const double scale = ScaleFor(mesh.bounds);
  return Scaling({scale, scale, scale}) * Translation(-mesh.bounds.Centre());
}

}  // namespace

RayScene::RayScene(std::span<const Item> scene_items)
    : items(scene_items),
      centre(WeightedCentre(items)),
      scale(ScaleFor(BoundsOfTriangles(items))),
      from_world(Scaling({scale, scale, scale}) * Translation(-centre)) {
  const std::map<const Mesh*, uint32_t> shared = SharedMeshes(items);
  std::vector<Part> parts;
  size_t count = 0;
  std::vector<Instance> unsorted;
  Buffer<Boxed> boxes;
  for (uint32_t i = 0; i < items.size(); ++i) {
    ThrowIfStopped();
    const Mesh& mesh = *items[i].mesh;
    const Material& material = *items[i].material;
    is_solid.push_back(material.alpha_mode == AlphaMode::kOpaque && !Transmits(material) ? 1 : 0);
    is_mirrored.push_back(Determinant3(items[i].transform) < 0 ? 1 : 0);
    const Mat4 placed = from_world * items[i].transform;
    const auto tree = shared.find(&mesh);
    const std::optional<Mat4> back = tree != shared.end() ? Inverse(placed) : std::nullopt;
    const Bounds box = TransformBox(placed, mesh.bounds);
    if (back && !box.IsEmpty()) {
      constexpr Vec3 kSpare = {1e-6, 1e-6, 1e-6};
      boxes.push_back({Narrow(box.low - kSpare), static_cast<uint32_t>(unsorted.size()),
                       Narrow(box.high + kSpare), 0});
      unsorted.push_back({i, tree->second, ToOwnTree(mesh) * *back});
    } else if (TrianglesOf(mesh) > 0) {
      parts.push_back({&mesh, Placer(placed), i, count});
      count += TrianglesOf(mesh);
    }
  }
  loose = BuildTree(parts, count);

  of_meshes.resize(shared.size());
  for (const auto& [mesh, number] : shared) {
    of_meshes[number] =
        BuildTree({{mesh, Placer(ToOwnTree(*mesh)), kNoItem, 0}}, TrianglesOf(*mesh));
  }
  Bvh bvh = BuildBvh(boxes, 1);
  over_instances = std::move(bvh.nodes);
  instances.reserve(unsorted.size());
  for (const std::span<const Boxed> leaf : bvh.leaves) instances.push_back(unsorted[leaf[0].item]);
}

std::array<Vec3f, 3> RayScene::CornersOf(uint32_t item, uint32_t triangle) const {
  return Placer(from_world * items[item].transform).CornersOf(*items[item].mesh, triangle);
}

}  // namespace rasterd
