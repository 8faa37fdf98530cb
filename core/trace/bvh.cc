#include "core/trace/bvh.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace rasterd {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
// From here on each split halves, which ends within the rest of kMostBvhLevels.
constexpr int kMostChosenLevels = 32;

// x, y, z, and a lane that means nothing.
using Quad = float __attribute__((vector_size(16)));

Quad QuadAt(const Vec3f& corner) { return Quad{corner.x, corner.y, corner.z, 0}; }

struct Box3 {
  void Add(Quad from, Quad to) {
    low = from < low ? from : low;
    high = to > high ? to : high;
  }
  void Add(const Box3& other) { Add(other.low, other.high); }
  void Add(const Boxed& thing) { Add(QuadAt(thing.low), QuadAt(thing.high)); }
  [[nodiscard]] float HalfArea() const {
    const Quad size = high - low;
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
  }

  Quad low = {kInfinity, kInfinity, kInfinity, kInfinity};
  Quad high = -low;
};

struct Group {
  static Group Of(std::span<Boxed> things) {
    Group group = {things};
    for (const Boxed& thing : things) group.box.Add(thing);
    return group;
  }

  std::span<Boxed> things;
  Box3 box;
};

using Halves = std::pair<Group, Group>;

Halves Halve(const Group& group) {
  const size_t half = group.things.size() / 2;
  return {Group::Of(group.things.first(half)), Group::Of(group.things.subspan(half))};
}

// Across the axis along which the centres spread most.
Halves Split(const Group& group, size_t most_in_leaf) {
  constexpr int kBins = 16;
  Box3 centres;
  for (const Boxed& thing : group.things) {
    const Quad centre = QuadAt(thing.low) + QuadAt(thing.high);
    centres.Add(centre, centre);
  }
  const Quad spread = centres.high - centres.low;
  const int axis = spread[0] >= std::max(spread[1], spread[2]) ? 0 : spread[1] >= spread[2] ? 1 : 2;
  if (!(spread[axis] > 1e-30F)) return Halve(group);
  const float start = centres.low[axis];
  const float scale = (kBins - 0.01F) / spread[axis];
  const auto along = std::array{&Vec3f::x, &Vec3f::y, &Vec3f::z}[axis];
  const auto bin_of = [&](const Boxed& thing) {
    return static_cast<int>((thing.low.*along + thing.high.*along - start) * scale);
  };
  std::array<Box3, kBins> boxes;
  std::array<size_t, kBins> counts{};
  for (const Boxed& thing : group.things) {
    const int bin = bin_of(thing);
    boxes[bin].Add(thing);
    ++counts[bin];
  }

  // A leaf costs the same however full it is.
  const auto cost = [&](const Box3& box, size_t count) {
    return box.HalfArea() * static_cast<float>((count + most_in_leaf - 1) / most_in_leaf);
  };
  std::array<Box3, kBins> from_bin = boxes;
  for (int bin = kBins - 2; bin > 0; --bin) from_bin[bin].Add(from_bin[bin + 1]);
  Box3 before;
  size_t count = 0;
  float least = kInfinity;
  int best = 0;
  Halves halves;
  for (int bin = 1; bin < kBins; ++bin) {
    before.Add(boxes[bin - 1]);
    count += counts[bin - 1];
    const float total = cost(before, count) + cost(from_bin[bin], group.things.size() - count);
    if (best != 0 && !(total < least)) continue;
    least = total;
    best = bin;
    halves = {{group.things.first(count), before}, {group.things.subspan(count), from_bin[bin]}};
  }
  // With no branch, as the sides come in no order.
  size_t placed = 0;
  for (Boxed& thing : group.things) {
    const bool is_before = bin_of(thing) < best;
    std::swap(thing, group.things[placed]);
    placed += is_before ? 1 : 0;
  }
  return halves;
}

// Splits the largest until a node is full.
std::vector<Group> ChildrenOf(const Group& group, size_t most_in_leaf, int level) {
  std::vector<Group> children = {group};
  children.reserve(kBvhWidth);
  const auto urgency = [&](const Group& child) {
    return child.things.size() > most_in_leaf ? child.box.HalfArea() : -1;
  };
  while (children.size() < kBvhWidth) {
    ThrowIfStopped();
    Group& largest = *std::ranges::max_element(children, {}, urgency);
    if (largest.things.size() <= most_in_leaf) break;
    const auto [first, second] =
        level < kMostChosenLevels ? Split(largest, most_in_leaf) : Halve(largest);
    largest = first;
    children.push_back(second);
  }
  return children;
}

// A child that is built apart, on any thread.
struct Branch {
  Group group;
  int level;
  size_t parent;
  size_t place;
  Bvh tree;
};

class Builder {
 public:
  // Groups of up to `branch_size` are left in `branches`.
  Builder(size_t most_in_leaf, size_t branch_size)
      : most_in_leaf_(most_in_leaf), branch_size_(branch_size) {}

  // NOLINTNEXTLINE(misc-no-recursion): at most kMostBvhLevels deep
  int32_t AddNode(const Group& group, int level) {
    const size_t number = tree.nodes.size();
    tree.nodes.emplace_back();
    std::vector<Group> children;
    if (!group.things.empty()) children = ChildrenOf(group, most_in_leaf_, level);
    children.resize(kBvhWidth);
    BvhNode node{};
    for (size_t k = 0; k < kBvhWidth; ++k) {
      const Group& child = children[k];
      for (int axis = 0; axis < 3; ++axis) {
        node.planes[axis][k] = child.box.low[axis];
        node.planes[axis + 3][k] = child.box.high[axis];
      }
      if (child.things.empty()) continue;
      if (child.things.size() <= most_in_leaf_) {
        node.children[k] = ~static_cast<int32_t>(tree.leaves.size());
        tree.leaves.emplace_back(child.things);
      } else if (child.things.size() <= branch_size_) {
        branches.push_back({child, level + 1, number, k});
      } else {
        node.children[k] = AddNode(child, level + 1);
      }
    }
    tree.nodes[number] = node;
    return static_cast<int32_t>(number);
  }

  Bvh tree;
  std::vector<Branch> branches;

 private:
  size_t most_in_leaf_;
  size_t branch_size_;
};

void Graft(Branch& branch, Bvh& tree) {
  const auto nodes = static_cast<int32_t>(tree.nodes.size());
  const auto leaves = static_cast<int32_t>(tree.leaves.size());
  tree.nodes[branch.parent].children[branch.place] = nodes;
  for (BvhNode node : branch.tree.nodes) {
    for (int32_t& child : node.children) child += child < 0 ? -leaves : nodes;
    tree.nodes.push_back(node);
  }
  tree.leaves.insert(tree.leaves.end(), branch.tree.leaves.begin(), branch.tree.leaves.end());
  branch.tree = {};
}

}  // namespace

Bvh BuildBvh(std::span<Boxed> things, size_t most_in_leaf) {
  Builder top(most_in_leaf, things.size() / 5);
  top.AddNode(Group::Of(things), 0);
  ParallelFor(top.branches.size(), [&](size_t i) {
    Builder builder(most_in_leaf, 0);
    builder.AddNode(top.branches[i].group, top.branches[i].level);
    top.branches[i].tree = std::move(builder.tree);
  });
  for (Branch& branch : top.branches) Graft(branch, top.tree);
  return std::move(top.tree);
}

}  // namespace rasterd
