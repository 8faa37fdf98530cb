#include "core/scene/node_states.h"

#include <algorithm>

#include "core/base/stopping.h"

namespace rasterd {
namespace {

double Blend(const AnimationChannel& channel, double below, double value) {
  const double weight = channel.weight;
  if (channel.blend == ChannelBlend::kAdd) return below + value * weight;
  if (channel.blend == ChannelBlend::kMultiply) return below * (1 + (value - 1) * weight);
  return weight == 1 ? value : below + (value - below) * weight;
}

}  // namespace

NodeStates::NodeStates(const Model& model, const Mat4& root, const Animation* animation,
                       double time)
    : model_(model), root_(root) {
  if (animation != nullptr) {
    for (const AnimationChannel& channel : animation->channels) Play(channel, time);
  }
  const bool scales_apart = std::ranges::any_of(model.nodes, [](const Node& node) {
    return node.scale_inheritance != ScaleInheritance::kWithMatrix;
  });
  world_.reserve(model.nodes.size());
  StopCheck check;
  for (const Node& node : model.nodes) {
    check.Step();
    const size_t index = world_.size();
    const auto moved = placements_.find(index);
    if (scales_apart) {
      const NodePlacement* rest = node.placement ? &*node.placement : nullptr;
      PlaceWithScaleApart(node, moved != placements_.end() ? &moved->second : rest);
    } else {
      world_.push_back(World(node.parent) *
                       (moved != placements_.end() ? moved->second.Matrix() : node.transform));
    }
    const auto switched = visibilities_.find(index);
    visible_.push_back((switched != visibilities_.end() ? switched->second > 0 : node.visible) &&
                       (!node.hidden_with_parent || IsVisible(node.parent)));
  }
}

const std::vector<double>& NodeStates::MorphWeights(int32_t node) const {
  const auto played = weights_.find(node);
  return played != weights_.end() ? played->second : model_.nodes[node].morph_weights;
}

void NodeStates::Play(const AnimationChannel& channel, double time) {
  ThrowIfStopped();
  const Node& node = model_.nodes[channel.node];
  std::span<double> numbers;
  if (channel.property == AnimatedProperty::kPlacement) {
    numbers = placements_.try_emplace(channel.node, *node.placement).first->second.Numbers();
  } else if (channel.property == AnimatedProperty::kMorphWeights) {
    auto& weights = weights_.try_emplace(channel.node, node.morph_weights).first->second;
    weights.resize(std::max(weights.size(), channel.first + channel.width));
    numbers = weights;
  } else {
    numbers = {&visibilities_.try_emplace(channel.node, node.visible ? 1 : 0).first->second, 1};
  }
  size_t place = channel.first;
  for (const double value : Sample(channel, time)) {
    numbers[place] = Blend(channel, numbers[place], value);
    ++place;
  }
}

void NodeStates::PlaceWithScaleApart(const Node& node, const NodePlacement* placement) {
  const Mat4 local = placement != nullptr ? placement->Matrix() : node.transform;
  Heritage own = {local};
  if (placement != nullptr) own = {placement->UnscaledMatrix(), placement->Scale()};
  if (node.parent == Node::kRoot || node.scale_inheritance == ScaleInheritance::kWithMatrix) {
    own.unscaled = World(node.parent) * own.unscaled;
    world_.push_back(World(node.parent) * local);
  } else {
    const Heritage& parent = heritages_[node.parent];
    own.inherited_scale = node.scale_inheritance == ScaleInheritance::kAlongOwnAxes
                              ? parent.scale
                              : parent.inherited_scale;
    own.scale = own.scale * own.inherited_scale;
    // The parent's scale still moves the node's origin.
    for (int axis = 0; axis < 3; ++axis) own.unscaled[axis][3] *= parent.scale[axis];
    own.unscaled = parent.unscaled * own.unscaled;
    world_.push_back(own.unscaled * Scaling(own.scale));
  }
  heritages_.push_back(own);
}

}  // namespace rasterd
