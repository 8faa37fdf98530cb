#include "core/import/dae/joints.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"

namespace rasterd::dae {

JointFinder::JointFinder(const Document& document, const NodeTree& tree, Model& model)
    : document_(document), tree_(tree), model_(model) {
  constexpr std::array kAttributes = {"sid", "id", "name"};
  for (int32_t node = 1; node < std::ssize(tree.elements); ++node) {
    for (const Naming naming : {kSid, kId, kName}) {
      const std::string_view word = Attribute(tree.elements[node], kAttributes[naming]);
      if (!word.empty()) nodes_[naming][word].push_back(node);
    }
  }
}

std::optional<int32_t> JointFinder::Under(int32_t root, Naming naming,
                                          std::string_view word) const {
  document_.Spend(word.size() + 1);
  const auto named = nodes_[naming].find(word);
  if (named == nodes_[naming].end()) return std::nullopt;
  const auto first = std::ranges::lower_bound(named->second, root);
  if (first == named->second.end() || *first >= tree_.ends[root]) return std::nullopt;
  return *first;
}

std::optional<int32_t> JointFinder::Nearest(int32_t node, Naming naming,
                                            std::string_view word) const {
  for (; node != Node::kRoot; node = model_.nodes[node].parent) {
    if (const std::optional<int32_t> found = Under(node, naming, word)) return found;
  }
  return std::nullopt;
}

std::optional<int32_t> JointFinder::Find(std::string_view word, bool is_id, int32_t node,
                                         std::span<const int32_t> skeletons) const {
  const std::array order = {is_id ? kId : kSid, is_id ? kSid : kId, kName};
  for (const Naming naming : order) {
    for (const int32_t root : skeletons) {
      if (const std::optional<int32_t> found = Under(root, naming, word)) return found;
    }
  }
  // Exporters name no skeleton, or one of its bones in place of its root.
  for (const Naming naming : order) {
    const int32_t start = skeletons.empty() ? node : skeletons[0];
    if (const std::optional<int32_t> found = Nearest(start, naming, word)) return found;
  }
  return std::nullopt;
}

Skin JointFinder::SkinOf(const MeshInstance& instance, const SkinBinding& binding) {
  std::vector<int32_t> skeletons;
  for (const Element skeleton : Children(instance.element, "skeleton")) {
    const std::string_view id = Attribute(document_.Find("node", TextOf(skeleton)), "id");
    if (const auto root = Nearest(instance.node, kId, id)) skeletons.push_back(*root);
  }
  Mat4 bind_shape = binding.bind_shape;
  // Blender gives it in the space of the mesh's parent, and the joints' matrices in the world's.
  for (int32_t above = model_.nodes[instance.node].parent;
       document_.WrittenBy() == Exporter::kBlender && above != Node::kRoot;
       above = model_.nodes[above].parent) {
    bind_shape = model_.nodes[above].transform * bind_shape;
  }
  const Joint unmoved = {0, bind_shape};
  Skin skin = {unmoved};
  std::span<const std::string_view> words = binding.joint_words;
  for (const Mat4& inverse_bind : binding.inverse_binds) {
    // If there are words to spare, some names have spaces. The longest that is known wins.
    constexpr size_t kMostWords = 8;
    const size_t joints_after = binding.inverse_binds.size() - skin.size();
    size_t taken = std::min(words.size() - joints_after, kMostWords) + 1;
    std::optional<int32_t> node;
    while (!node && taken > 1) {
      const std::string_view last = words[--taken - 1];
      node = Find({words[0].data(), last.data() + last.size()}, binding.words_are_ids,
                  instance.node, skeletons);
    }
    if (!node) {
      model_.warnings.Add({"bad_skin", fmt::format("The joint {} is not in the scene. What it "
                                                   "moves stays as it was bound.",
                                                   Quote(words[0]))});
    }
    skin.push_back(node ? Joint{*node, inverse_bind * bind_shape} : unmoved);
    words = words.subspan(taken);
  }
  return skin;
}

}  // namespace rasterd::dae
