#pragma once
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/import/dae/instances.h"
#include "core/import/dae/transforms.h"

namespace rasterd::dae {

// The numbers that a <channel> animates.
struct Target {
  std::span<const int32_t> nodes;  // none if nothing that is drawn is concerned
  AnimatedProperty property = AnimatedProperty::kPlacement;
  size_t first = 0;
  size_t count = 1;
};

// Follows addresses such as "arm/rotateX.ANGLE", "arm/transform(3)(0)" and "weights(2)".
class TargetFinder {
 public:
  // All must outlive this, and this its targets.
  TargetFinder(const Document& document, const NodeTree& tree, const MorphedNodes& morphed,
               Model& model);

  // Nothing if that cannot be animated. Gives the nodes a placement if they need one.
  std::optional<Target> Find(std::string_view address);

 private:
  struct Copies {
    std::vector<int32_t> nodes;
    std::optional<Transforms> transforms;
  };

  std::optional<Target> FindInNode(Element node, std::string_view path);
  [[nodiscard]] std::optional<Target> FindWeights(std::string_view address) const;

  const Document& document_;
  const MorphedNodes& morphed_;
  Model& model_;
  std::map<Element, Copies> copies_;
};

}  // namespace rasterd::dae
