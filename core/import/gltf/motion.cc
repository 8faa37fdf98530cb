#include "core/import/gltf/motion.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "core/import/limits.h"

namespace rasterd::gltf {
namespace {

class ChannelReader {
 public:
  ChannelReader(Document& document, std::span<const int32_t> places)
      : document_(document), places_(places) {}

  std::optional<AnimationChannel> Read(const Field& json, const Field& samplers) {
    // The places are those that PlacementOf gives.
    static const std::map<std::string_view, AnimationChannel> kProperties = {
        {"translation", {.first = 0, .width = 3}},
        {"rotation", {.first = 3, .width = 4, .interpolation = Interpolation::kSpherical}},
        {"scale", {.first = 7, .width = 3}},
        {"weights", {.property = AnimatedProperty::kMorphWeights}}};
    const Field node = json["target"]["node"];
    const auto property = kProperties.find(json["target"]["path"].Text());
    if (!node || property == kProperties.end()) return std::nullopt;

    const Field sampler = samplers.At(json["sampler"]);
    AnimationChannel channel = property->second;
    channel.node = places_[node.IndexBelow(places_.size())];
    channel.times = Floats(sampler["input"]);
    channel.values = Floats(sampler["output"]);
    const Buffer<float>& times = *channel.times;
    const std::string_view interpolation = sampler["interpolation"].Text();
    if (interpolation == "STEP") channel.interpolation = Interpolation::kStep;
    if (interpolation == "CUBICSPLINE") channel.interpolation = Interpolation::kCubicSpline;
    const size_t values = times.size() * (interpolation == "CUBICSPLINE" ? 3 : 1);
    if (values == 0 || !IsTimeline(times)) return std::nullopt;
    if (channel.property == AnimatedProperty::kMorphWeights) {
      channel.width = channel.values->size() / values;
    }
    if (channel.values->size() < values * channel.width) return std::nullopt;
    return channel;
  }

 private:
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
  Skin joints;
  for (const Field& node : skin["joints"].Items()) {
    const size_t i = joints.size();
    joints.push_back({places[node.IndexBelow(places.size())],
                      i < inverse_binds.size() ? AffineFromColumns(inverse_binds[i]) : Mat4{}});
  }
  return joints;
}

std::vector<Animation> ReadAnimations(Document& document, std::span<const int32_t> places) {
  ChannelReader reader(document, places);
  std::vector<Animation> animations;
  for (const Field& json : document.Root()["animations"].Items()) {
    Animation& animation = animations.emplace_back();
    animation.name = json["name"].Text();
    for (const Field& item : json["channels"].Items()) {
      if (const std::optional<AnimationChannel> channel = reader.Read(item, json["samplers"])) {
        animation.channels.push_back(*channel);
      } else {
        document.Warn({"skipped_animation",
                       "Animation channels that move no node, or whose keys are missing or out of "
                       "order, were skipped."});
      }
    }
  }
  return animations;
}

std::vector<Mat4> ReadInstances(Document& document, const Field& instancing) {
  const auto access = [&](const char* name) {
    Accessor accessor = document.Access(instancing["attributes"][name]);
    CheckLimit(accessor.count, kModelInstances);
    return accessor;
  };
  const Buffer<Vec3f> translations = access("TRANSLATION").Read<Vec3f>();
  const Buffer<Vec4f> rotations = access("ROTATION").Read<Vec4f>();
  const Buffer<Vec3f> scales = access("SCALE").Read<Vec3f>();
  std::vector<Mat4> instances(std::max({translations.size(), rotations.size(), scales.size()}));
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
