#include "core/import/dae/targets.h"

#include "core/base/parsing.h"
#include "core/import/scanner.h"

namespace rasterd::dae {
namespace {

// Narrows a target to the member that `selector` names: "", ".X", "(2)" or "(3)(0)".
std::optional<Target> Select(Target target, std::string_view selector) {
  if (selector.empty()) return target;
  int64_t member = -1;
  Scanner scanner(selector);
  if (selector == ".ANGLE") {
    member = 3;
  } else if (selector == ".X" || selector == ".Y" || selector == ".Z") {
    member = selector[1] - 'X';
  } else if (scanner.Take('(') && scanner.ReadInteger(member) && scanner.Take(")(")) {
    // Exporters give the column first.
    int64_t row = 0;
    member = scanner.ReadInteger(row) && row >= 0 && row < 4 ? member + 4 * row : -1;
  }
  if (member < 0 || static_cast<size_t>(member) >= target.count) return std::nullopt;
  target.first += member;
  target.count = 1;
  return target;
}

}  // namespace

TargetFinder::TargetFinder(const Document& document, const NodeTree& tree,
                           const MorphedNodes& morphed, Model& model)
    : document_(document), morphed_(morphed), model_(model) {
  for (int32_t node = 0; node < std::ssize(tree.elements); ++node) {
    ThrowIfStopped();
    copies_[tree.elements[node]].nodes.push_back(node);
  }
}

std::optional<Target> TargetFinder::Find(std::string_view address) {
  std::string_view path = address;
  const std::string_view id = TakeUntil(path, "/");
  if (const Element node = document_.Find("node", id); node && !path.empty()) {
    return FindInNode(node, path);
  }
  if (document_.Find("light", id)) return Target();
  return FindWeights(address);
}

std::optional<Target> TargetFinder::FindInNode(Element node, std::string_view path) {
  while (path.find('/') != std::string_view::npos) {
    const std::string_view sid = TakeUntil(path, "/");
    node = node.find_node([&](Element element) {
      document_.Spend(16);
      return Attribute(element, "sid") == sid;
    });
    if (!node) return std::nullopt;
  }
  const auto found = copies_.find(node);
  if (found == copies_.end()) return Target();
  auto& [nodes, transforms] = found->second;
  if (path == "visibility") return Target{nodes, AnimatedProperty::kVisibility};
  if (!transforms) {
    transforms = ReadTransforms(document_, node, model_.warnings);
    for (const int32_t copy : nodes) model_.nodes[copy].placement = transforms->placement;
  }
  document_.Spend(transforms->steps.size());
  for (const NamedStep& step : transforms->steps) {
    if (step.sid.empty() || !path.starts_with(step.sid)) continue;
    const Target whole = {nodes, AnimatedProperty::kPlacement, step.first, step.count};
    if (const auto target = Select(whole, path.substr(step.sid.size()))) return target;
  }
  return std::nullopt;
}

std::optional<Target> TargetFinder::FindWeights(std::string_view address) const {
  const std::string_view id = address.substr(0, address.find('('));
  Element source = document_.Find("source", id);
  if (!source) source = document_.Find("float_array", id).parent();
  if (KindOf(source.parent()) != "morph") return std::nullopt;
  const auto found = morphed_.find(source);
  if (found == morphed_.end()) return Target();
  const std::vector<int32_t>& nodes = found->second;
  return Select(
      {nodes, AnimatedProperty::kMorphWeights, 0, model_.nodes[nodes[0]].morph_weights.size()},
      address.substr(id.size()));
}

}  // namespace rasterd::dae
