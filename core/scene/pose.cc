#include "core/scene/pose.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "core/scene/node_states.h"

namespace rasterd {
namespace {

// The position of `choice` among the names of a model's animations or variants.
size_t Choose(const NameOrIndex& choice, const std::vector<std::string>& names,
              const std::string& kind) {
  const auto* name = std::get_if<std::string>(&choice);
  const size_t index =
      name != nullptr ? std::ranges::find(names, *name) - names.begin() : std::get<size_t>(choice);
  if (index < names.size()) return index;

  constexpr size_t kMostListed = 50;
  std::string known = names.empty() ? "it has none, so leave the key out" : "choose from ";
  for (size_t i = 0; i < std::min(names.size(), kMostListed); ++i) {
    known += fmt::format("{}{}", i > 0 ? ", " : "", i);
    if (!names[i].empty()) known += fmt::format(" (\"{}\")", names[i]);
  }
  if (names.size() > kMostListed) known += fmt::format(" and {} more", names.size() - kMostListed);
  const std::string asked = name != nullptr ? '"' + *name + '"' : std::to_string(index);
  throw Error(ErrorKind::kInvalid, "unknown_" + kind,
              fmt::format("The model has no {} {}: {}.", kind, asked, known), "/" + kind);
}

const Animation* ChooseAnimation(const Model& model, const PoseOptions& options) {
  if (!options.animation) {
    return options.time && !model.animations.empty() ? model.animations.data() : nullptr;
  }
  std::vector<std::string> names(model.animations.size());
  std::ranges::transform(model.animations, names.begin(), &Animation::name);
  return &model.animations[Choose(*options.animation, names, "animation")];
}

std::optional<size_t> ChooseVariant(const Model& model, const PoseOptions& options) {
  if (!options.variant) return std::nullopt;
  return Choose(*options.variant, model.variants, "variant");
}

std::shared_ptr<const Material> MaterialOf(const Part& part, std::optional<size_t> variant) {
  if (!variant || !part.variants) return part.material;
  const auto found = std::ranges::find(*part.variants, *variant, &VariantMaterial::variant);
  return found != part.variants->end() ? found->material : part.material;
}

class Poser {
 public:
  Poser(const Model& model, const PoseOptions& options)
      : model_(model),
        variant_(ChooseVariant(model, options)),
        states_(model, options.transform, ChooseAnimation(model, options),
                options.time.value_or(0)) {}

  [[nodiscard]] bool IsVisible(int32_t node) const { return states_.IsVisible(node); }

  void AddItems(int32_t index, std::vector<Item>& items) const {
    const Node& node = model_.nodes[index];
    const std::vector<double>& weights = states_.MorphWeights(index);
    const bool morphed = std::ranges::any_of(weights, [](double weight) { return weight != 0; });
    for (const Part& part : node.parts) {
      Item item{part.mesh, MaterialOf(part, variant_), World(index)};
      item.marks = part.marks;
      if (part.deformation && node.skin && !part.deformation->influences.empty()) {
        const std::vector<Mat4> joints =
            Joints(model_.skins[*node.skin], *part.deformation, item.transform);
        item.mesh = Deform(*part.mesh, *part.deformation, weights, joints);
      } else if (part.deformation && morphed) {
        item.mesh = Deform(*part.mesh, *part.deformation, weights, {});
      }
      for (const Mat4& instance : node.instances) {
        ThrowIfStopped();
        items.push_back(item);
        items.back().transform = item.transform * instance;
      }
      if (node.instances.empty()) items.push_back(std::move(item));
    }
  }

  [[nodiscard]] Light Place(const ModelLight& placed) const {
    Light light = placed.light;
    light.position = TransformPoint(World(placed.node), light.position);
    light.direction = Turn(placed.node, light.direction);
    return light;
  }

  [[nodiscard]] PosedCamera Place(const ModelCamera& camera) const {
    const Vec3 eye = TransformPoint(World(camera.node), {0, 0, 0});
    Vec3 forward = Turn(camera.node, {0, 0, -1});
    Vec3 right = Cross(forward, Turn(camera.node, {0, 1, 0}));
    if (camera.target) {
      const Vec3 aim = Normalize(TransformPoint(World(*camera.target), {0, 0, 0}) - eye);
      // Straight up or down, the node's own turn has to do.
      if (const Vec3 level = Cross(aim, Turn(Node::kRoot, model_.up)); Length(level) > 1e-6) {
        forward = aim;
        right = level;
      }
    }
    return {camera, eye, forward, Normalize(Cross(right, forward))};
  }

 private:
  [[nodiscard]] const Mat4& World(int32_t node) const { return states_.World(node); }

  // A node that is scaled to nothing leaves the direction as it is.
  [[nodiscard]] Vec3 Turn(int32_t node, Vec3 direction) const {
    const Vec3 turned = Normalize(TransformDirection(World(node), direction));
    return Length(turned) > 0 ? turned : direction;
  }

  // A skinned mesh follows its joints alone, not its node. Its vertices are kept relative to the
  // first joint, whose matrix becomes `transform`: they stay precise far from the origin, and a
  // mirrored skeleton still shows its front faces. Dual quaternions cannot take the shear that this
  // may bring, so they work in the model's space.
  std::vector<Mat4> Joints(const Skin& skin, const Deformation& deformation,
                           Mat4& transform) const {
    std::vector<Mat4> joints;
    for (const Joint& joint : skin) joints.push_back(World(joint.node) * joint.inverse_bind);
    if (joints.empty()) return joints;
    const Mat4 space =
        deformation.dual_quaternion_shares.empty() ? joints.front() : World(Node::kRoot);
    const std::optional<Mat4> to_space = Inverse(space);
    transform = to_space ? space : Mat4{};
    for (Mat4& joint : joints) joint = to_space.value_or(Mat4{}) * joint;
    return joints;
  }

  const Model& model_;
  std::optional<size_t> variant_;
  NodeStates states_;
};

}  // namespace

std::vector<Item> UnposedItems(const Model& model, const PoseOptions& options) {
  const std::optional<size_t> variant = ChooseVariant(model, options);
  std::vector<Item> items;
  std::set<std::pair<const Mesh*, const Material*>> seen;
  for (const Node& node : model.nodes) {
    ThrowIfStopped();
    for (const Part& part : node.parts) {
      const std::shared_ptr<const Material> material = MaterialOf(part, variant);
      if (seen.emplace(part.mesh.get(), material.get()).second)
        items.push_back({part.mesh, material});
    }
  }
  return items;
}

PosedModel Pose(const Model& model, const PoseOptions& options) {
  const Poser poser(model, options);
  PosedModel posed = {.plate = ChoosePlate(model, options.plate)};
  size_t count = 0;
  for (const Node& node : model.nodes) {
    count += node.parts.size() * std::max<size_t>(1, node.instances.size());
  }
  posed.items.reserve(count);
  for (int32_t node = 0; node < std::ssize(model.nodes); ++node) {
    ThrowIfStopped();
    if (poser.IsVisible(node) && IsOnPlate(model.nodes[node], posed.plate)) {
      poser.AddItems(node, posed.items);
    }
  }
  for (const ModelLight& light : model.lights) {
    if (poser.IsVisible(light.node))
      posed.lights.emplace_back(poser.Place(light)).is_of_model = true;
  }
  for (const ModelCamera& camera : model.cameras) posed.cameras.push_back(poser.Place(camera));
  return posed;
}

}  // namespace rasterd
