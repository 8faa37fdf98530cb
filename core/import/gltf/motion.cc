#include "core/import/gltf/motion.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include "core/base/stopping.h"
#include "core/base/text.h"
#include "core/import/limits.h"

namespace rasterd::gltf {
namespace {

// A channel with no keys yet. `name` is a node's property, as a target's path or pointer gives it.
std::optional<AnimationChannel> ChannelFor(std::string_view name) {
  // The places are those that PlacementOf gives. A width of 0 is left for the keys to decide.
  static const std::map<std::string_view, AnimationChannel> kProperties = {
      {"translation", {.first = 0, .width = 3}},
      {"rotation", {.first = 3, .width = 4, .interpolation = Interpolation::kSpherical}},
      {"scale", {.first = 7, .width = 3}},
      {"weights", {.property = AnimatedProperty::kMorphWeights, .width = 0}},
      {"extensions/KHR_node_visibility/visible",
       {.property = AnimatedProperty::kVisibility, .interpolation = Interpolation::kStep}}};
  const auto found = kProperties.find(name);
  return found != kProperties.end() ? std::optional(found->second) : std::nullopt;
}

// Takes `prefix` and the number after it off the start of `text`, if they are there.
std::optional<uint32_t> TakeIndex(std::string_view prefix, std::string_view& text) {
  if (!text.starts_with(prefix)) return std::nullopt;
  uint32_t index = 0;
  const auto [end, error] =
      std::from_chars(text.data() + prefix.size(), text.data() + text.size(), index);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return index;
}

class ChannelReader {
 public:
  ChannelReader(Document& document, std::span<const int32_t> places)
      : document_(document), places_(places) {}

  AnimationChannel Read(const Field& json, const Field& samplers) {
    const Field pointer = json["target"].Extension("KHR_animation_pointer")["pointer"];
    AnimationChannel channel = pointer ? AimByPointer(pointer) : AimByPath(json["target"]);
    const Field sampler = samplers.At(json["sampler"]);
    channel.times = Floats(sampler["input"]);
    channel.values = Floats(sampler["output"]);
    const std::array interpolations = {channel.interpolation, Interpolation::kStep,
                                       Interpolation::kCubicSpline};
    channel.interpolation =
        interpolations[sampler["interpolation"].Choice({"LINEAR", "STEP", "CUBICSPLINE"})];
    const size_t values =
        channel.times->size() * (channel.interpolation == Interpolation::kCubicSpline ? 3 : 1);
    if (values == 0) sampler.Fail("has no keys");
    if (!IsTimeline(*channel.times)) sampler.Fail("has times that are out of order or not finite");
    if (channel.width == 0) channel.width = channel.values->size() / values;
    if (channel.values->size() < values * channel.width) sampler.Fail("has too few values");
    return channel;
  }

 private:
  [[nodiscard]] AnimationChannel AimByPath(const Field& target) const {
    std::optional<AnimationChannel> channel = ChannelFor(target["path"].Text());
    if (!channel) target["path"].Fail("must be translation, rotation, scale or weights");
    channel->node = places_[target["node"].IndexBelow(places_.size())];
    return *channel;
  }

  AnimationChannel AimByPointer(const Field& pointer) {
    std::string_view rest = pointer.Text();
    const std::optional<uint32_t> node = TakeIndex("/nodes/", rest);
    std::optional<AnimationChannel> channel;
    if (const auto weight = TakeIndex("/weights/", rest)) {
      if (rest.empty()) channel = {.property = AnimatedProperty::kMorphWeights, .first = *weight};
    } else if (rest.starts_with('/')) {
      channel = ChannelFor(rest.substr(1));
    }
    if (!node || *node >= places_.size() || !channel) {
      pointer.Fail(fmt::format("is {}, which is no node's placement, weights or visibility",
                               Quote(pointer.Text())));
    }
    channel->node = places_[*node];
    // Posing makes room for every weight before it.
    document_.Spend(channel->first * sizeof(double));
    return *channel;
  }

  std::shared_ptr<const Buffer<float>> Floats(const Field& index) {
    std::shared_ptr<const Buffer<float>>& shared = floats_[index.Count()];
    if (shared) return shared;
    const Accessor accessor = document_.Access(index);
    document_.Spend(accessor.count * accessor.width * sizeof(float));
    Buffer<float> floats(accessor.count * accessor.width);
    if (!floats.empty()) accessor.ReadFloats({}, accessor.width, floats.data());
    return shared = std::make_shared<const Buffer<float>>(std::move(floats));
  }

  // Many channels share their times, which are checked once.
  bool IsTimeline(const Buffer<float>& times) {
    const auto [found, is_new] = timelines_.try_emplace(&times);
    if (is_new) {
      found->second = std::ranges::all_of(times, [](float time) { return std::isfinite(time); }) &&
                      std::ranges::is_sorted(times);
    }
    return found->second;
  }

  Document& document_;
  std::span<const int32_t> places_;
  std::map<size_t, std::shared_ptr<const Buffer<float>>> floats_;
  std::map<const Buffer<float>*, bool> timelines_;
};

}  // namespace

NodePlacement PlacementOf(const Decomposed& parts) {
  NodePlacement placement;
  placement.Add(StepKind::kTranslation, parts.translation);
  const Vec4 q = parts.rotation;
  placement.Add(StepKind::kQuaternion, {q.x, q.y, q.z, q.w});
  placement.Add(StepKind::kScale, parts.scale);
  return placement;
}

Skin ReadSkin(Document& document, const Field& skin, std::span<const int32_t> places) {
  Accessor matrices = document.Access(skin["inverseBindMatrices"]);
  matrices.count = std::min(matrices.count, skin["joints"].Size());
  const auto inverse_binds = matrices.Read<std::array<float, 16>>();
  if (skin["inverseBindMatrices"] && matrices.count < skin["joints"].Size()) {
    skin.Warn("has fewer inverse bind matrices than joints",
              {"bad_value", "the rest are identities"});
  }
  Skin joints;
  for (const Field& node : skin["joints"].Items()) {
    const size_t i = joints.size();
    joints.push_back({places[node.IndexBelow(places.size())],
                      i < inverse_binds.size() ? AffineFromColumns(inverse_binds[i]) : Mat4{}});
  }
  return joints;
}

size_t JointsUsed(const Deformation& deformation) {
  size_t used = 0;
  for (const Buffer<Influences>& set : deformation.influences) {
    ForEachIndex(set.size(), [&](size_t i) {
      for (size_t k = 0; k < 4; ++k) {
        if (set[i].weights[k] > 0) used = std::max<size_t>(used, set[i].joints[k] + 1);
      }
    });
  }
  return used;
}

std::vector<Animation> ReadAnimations(Document& document, std::span<const int32_t> places) {
  ChannelReader reader(document, places);
  std::vector<Animation> animations;
  for (const Field& json : document.Root()["animations"].Items()) {
    Animation& animation = animations.emplace_back();
    animation.name = json["name"].Text();
    for (const Field& item : json["channels"].Items()) {
      item.Attempt({"skipped_animation"},
                   [&] { animation.channels.push_back(reader.Read(item, json["samplers"])); });
    }
  }
  return animations;
}

std::vector<Mat4> ReadInstances(Document& document, const Field& instancing) {
  const auto access = [&](const char* name) {
    const Field index = instancing["attributes"][name];
    Accessor accessor;
    index.Attempt(kLeftOut, [&] { accessor = document.Access(index); });
    CheckLimit(accessor.count, kModelInstances);
    return accessor;
  };
  const Buffer<Vec3f> translations = access("TRANSLATION").Read<Vec3f>();
  const Buffer<Vec4f> rotations = access("ROTATION").Read<Vec4f>();
  const Buffer<Vec3f> scales = access("SCALE").Read<Vec3f>();
  std::vector<Mat4> instances(std::max({translations.size(), rotations.size(), scales.size()}));
  for (const size_t count : {translations.size(), rotations.size(), scales.size()}) {
    if (count == 0 || count == instances.size()) continue;
    instancing.Warn("has attributes of different lengths", {"bad_value", "defaults fill them up"});
  }
  for (size_t i = 0; i < instances.size(); ++i) {
    Decomposed placement;
    if (i < translations.size()) placement.translation = Widen(translations[i]);
    if (i < scales.size()) placement.scale = Widen(scales[i]);
    if (i < rotations.size()) {
      placement.rotation = {rotations[i].x, rotations[i].y, rotations[i].z, rotations[i].w};
    }
    instances[i] = placement.Matrix();
  }
  return instances;
}

}  // namespace rasterd::gltf
