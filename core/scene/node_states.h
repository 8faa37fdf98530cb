#pragma once
#include <map>
#include <vector>

#include "core/scene/model.h"

namespace rasterd {

// Where each node of a model is at one time, whether it shows, and how it is morphed.
class NodeStates {
 public:
  // With no animation, the model is at rest. The model must outlive this.
  NodeStates(const Model& model, const Mat4& root, const Animation* animation, double time);

  // Also of Node::kRoot.
  [[nodiscard]] const Mat4& World(int32_t node) const {
    return node == Node::kRoot ? root_ : world_[node];
  }
  [[nodiscard]] bool IsVisible(int32_t node) const { return node == Node::kRoot || visible_[node]; }
  [[nodiscard]] const std::vector<double>& MorphWeights(int32_t node) const;

 private:
  // What the children of a node need, if they do not inherit its whole matrix.
  struct Heritage {
    Mat4 unscaled;  // to the world
    Vec3 scale = {1, 1, 1};
    Vec3 inherited_scale = {1, 1, 1};  // a factor of `scale`
  };

  void Play(const AnimationChannel& channel, double time);
  void PlaceWithScaleApart(const Node& node, const NodePlacement* placement);

  const Model& model_;
  Mat4 root_;
  // These three hold what the animation changes.
  std::map<size_t, NodePlacement> placements_;
  std::map<size_t, std::vector<double>> weights_;
  std::map<size_t, double> visibilities_;
  std::vector<Mat4> world_;
  std::vector<bool> visible_;
  std::vector<Heritage> heritages_;  // empty if no node needs them
};

}  // namespace rasterd
