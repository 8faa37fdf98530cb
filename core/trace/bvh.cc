#include "core/trace/bvh.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>
#include <vector>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace rasterd {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
// From here on each split halves, which ends within the rest of kMostBvhLevels.
constexpr int kMostChosenLevels = 16;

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

constexpr int kBins = 16;

// Equal slices of the space of the things' centres, along one axis.
struct Slices {
  std::array<Box3, kBins> boxes;
  std::array<size_t, kBins> counts{};
};

struct Cut {
  float cost = kInfinity;
  int axis = 0;
  int bin = 0;  // the first of the second half
  Box3 first, second;
};

void FindCheaperCut(const Slices& slices, int axis, size_t all, size_t most_in_leaf, Cut& best) {
  // A leaf costs the same however full it is.
  const auto cost = [&](const Box3& box, size_t count) {
    return box.HalfArea() *
           static_cast<float>((count + most_in_leaf - 1) >> std::countr_zero(most_in_leaf));
  };
  std::array<Box3, kBins> from_bin = slices.boxes;
  for (int bin = kBins - 2; bin > 0; --bin) from_bin[bin].Add(from_bin[bin + 1]);
  Box3 before;
  size_t count = 0;
  for (int bin = 1; bin < kBins; ++bin) {
    before.Add(slices.boxes[bin - 1]);
    count += slices.counts[bin - 1];
    const float total = cost(before, count) + cost(from_bin[bin], all - count);
    if (total < best.cost && count > 0 && count < all)
      best = {total, axis, bin, before, from_bin[bin]};
  }
}

Halves Split(const Group& group, size_t most_in_leaf) {
  using Bins = int __attribute__((vector_size(16)));
  // A large group is judged by a sample of it.
  constexpr size_t kEnough = 256;
  const size_t step = group.things.size() / kEnough | 1;
  const auto for_each_sample = [&](const auto& visit) {
    for (size_t i = 0; i < group.things.size(); i += step) visit(group.things[i]);
  };
  const auto centre_of = [](const Boxed& thing) { return QuadAt(thing.low) + QuadAt(thing.high); };
  Box3 centres;
  for_each_sample([&](const Boxed& thing) { centres.Add(centre_of(thing), centre_of(thing)); });
  const Quad scale = (kBins - 0.01F) / (centres.high - centres.low + 1e-30F);
  std::array<Slices, 3> slices;
  size_t sampled = 0;
  for_each_sample([&](const Boxed& thing) {
    const Bins bins = __builtin_convertvector((centre_of(thing) - centres.low) * scale, Bins);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      slices[axis].boxes[bins[axis]].Add(thing);
      ++slices[axis].counts[bins[axis]];
    }
    ++sampled;
  });
  Cut cut;
  for (int axis = 0; axis < 3; ++axis)
    FindCheaperCut(slices[axis], axis, sampled, most_in_leaf, cut);
  if (cut.bin == 0) return Halve(group);

  // With no branch, as the sides come in no order.
  const auto along = std::array{&Vec3f::x, &Vec3f::y, &Vec3f::z}[cut.axis];
  const float start = centres.low[cut.axis];
  const float per_unit = scale[cut.axis];
  size_t placed = 0;
  for (Boxed& thing : group.things) {
    const bool is_before =
        (thing.low.*along + thing.high.*along - start) * per_unit < static_cast<float>(cut.bin);
    std::swap(thing, group.things[placed]);
    placed += is_before ? 1 : 0;
  }
  const std::span<Boxed> first = group.things.first(placed);
  const std::span<Boxed> second = group.things.subspan(placed);
  if (step > 1) return {Group::Of(first), Group::Of(second)};
  return {{first, cut.first}, {second, cut.second}};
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
        node.planes[size_t{kBvhWidth} * axis + k] = child.box.low[axis];
        node.planes[size_t{kBvhWidth} * (axis + 3) + k] = child.box.high[axis];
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
