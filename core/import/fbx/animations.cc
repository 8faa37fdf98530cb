#include "core/import/fbx/animations.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/import/fbx/curves.h"

namespace rasterd::fbx {
namespace {

struct Target {
  int32_t node;
  AnimatedProperty property;
  size_t place;
};

std::vector<Target> TargetsOf(const Document& document, const Hierarchy& hierarchy,
                              const WeightPlaces& weights, const Track& track) {
  std::vector<Target> targets;
  if (const auto found = weights.find({track.object, track.property}); found != weights.end()) {
    document.Spend(found->second.size() * sizeof(AnimationChannel));
    for (const WeightPlace& place : found->second) {
      targets.push_back({place.node, AnimatedProperty::kMorphWeights, place.weight});
    }
    return targets;
  }
  const int32_t node = hierarchy.nodes[document.IndexOf(*track.object)];
  if (node == Node::kRoot) return {};
  const NodeSource& source = hierarchy.sources[node];
  const auto placement = [&](const std::array<size_t, 3>& places) {
    return std::vector<Target>{{node, AnimatedProperty::kPlacement, places[track.component]}};
  };
  if (track.property == "Lcl Translation") return placement(source.places.translation);
  if (track.property == "Lcl Rotation") return placement(source.places.rotation);
  if (track.property == "Lcl Scaling") return placement(source.places.scaling);
  if (track.property != "Visibility" || source.is_level) return {};
  return {{node, AnimatedProperty::kVisibility, 0}};
}

AnimationChannel Constant(double value) {
  const auto single = [](double number) {
    Buffer<float> numbers(1);
    numbers[0] = static_cast<float>(number);
    return std::make_shared<const Buffer<float>>(std::move(numbers));
  };
  return {.times = single(0), .values = single(value)};
}

// Rigs animate many properties of their own, which change no picture.
bool ChangesLook(const Track& track) {
  return track.object->kind == "Material" || track.object->kind == "Texture" ||
         track.property == "FocalLength" || track.property == "FieldOfView" ||
         track.property == "OrthoZoom";
}

bool Varies(const AnimationChannel& keys) {
  return std::ranges::adjacent_find(*keys.values, std::not_equal_to()) != keys.values->end();
}

struct TrackResult {
  std::vector<Target> targets;
  std::optional<AnimationChannel> keys;
  bool damaged = false;
};

}  // namespace

void AddAnimations(const Document& document, const Hierarchy& hierarchy,
                   std::span<const Take> takes, const WeightPlaces& weights, Model& model) {
  const double ticks_per_second = TicksPerSecond(document);
  for (const Take& take : takes) {
    std::vector<TrackResult> results(take.tracks.size());
    ParallelFor(results.size(), [&](size_t i) {
      const Track& track = take.tracks[i];
      results[i].targets = TargetsOf(document, hierarchy, weights, track);
      if (track.curve == nullptr || (results[i].targets.empty() && !ChangesLook(track))) return;
      results[i].keys = ReadCurve(document, *track.curve, ticks_per_second, results[i].damaged);
    });
    Animation animation = {std::string(take.name)};
    bool has_keys = false;
    for (size_t i = 0; i < results.size(); ++i) {
      ThrowIfStopped();
      const Track& track = take.tracks[i];
      const TrackResult& result = results[i];
      if (result.damaged) {
        model.warnings.Add(
            {"skipped_animation",
             fmt::format("Curves of the animation {} are left out, as their keys are "
                         "damaged or out of order.",
                         Quote(take.name))});
      }
      if (result.targets.empty() && result.keys && Varies(*result.keys)) {
        model.warnings.Add(
            {"skipped_animation", fmt::format("The curves on {} in the animation {} are left out: "
                                              "materials and lenses stay as they are.",
                                              Quote(track.property), Quote(take.name))});
      }
      if (result.targets.empty() || (!result.keys && !track.constant)) continue;
      has_keys |= result.keys.has_value();
      AnimationChannel channel = result.keys ? *result.keys : Constant(*track.constant);
      channel.blend = track.blend;
      channel.weight = track.weight;
      for (const Target& target : result.targets) {
        channel.node = target.node;
        channel.property = target.property;
        channel.first = target.place;
        animation.channels.push_back(channel);
      }
    }
    // Exporters write an empty take before the real ones, and a time alone plays the first.
    if (has_keys) model.animations.push_back(std::move(animation));
  }
}

}  // namespace rasterd::fbx
