#pragma once
#include <array>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/import/dae/controllers.h"
#include "core/import/dae/nodes.h"

namespace rasterd::dae {

// Finds the nodes that skins name. Two figures may share all their sids, and copies of one figure
// their ids too, so it matters where the instance is.
class JointFinder {
 public:
  // All must outlive this.
  JointFinder(const Document& document, const NodeTree& tree, Model& model);

  // A joint that is not in the scene stays as it was bound, with a warning.
  Skin SkinOf(const MeshInstance& instance, const SkinBinding& binding);

 private:
  enum Naming { kSid, kId, kName };

  [[nodiscard]] std::optional<int32_t> Under(int32_t root, Naming naming,
                                             std::string_view word) const;
  [[nodiscard]] std::optional<int32_t> Nearest(int32_t node, Naming naming,
                                               std::string_view word) const;
  [[nodiscard]] std::optional<int32_t> Find(std::string_view word, bool is_id, int32_t node,
                                            std::span<const int32_t> skeletons) const;

  const Document& document_;
  const NodeTree& tree_;
  Model& model_;
  std::array<std::map<std::string_view, std::vector<int32_t>>, 3> nodes_;  // by Naming; rising
};

}  // namespace rasterd::dae
