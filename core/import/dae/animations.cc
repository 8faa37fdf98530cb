#include "core/import/dae/animations.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/import/dae/curves.h"
#include "core/import/dae/numbers.h"
#include "core/import/dae/targets.h"
#include "core/import/limits.h"

namespace rasterd::dae {
namespace {

constexpr double kForever = std::numeric_limits<double>::infinity();

// A <channel> that moves something.
struct Track {
  Element channel;
  Target target;
  std::vector<AnimationChannel> curves;
  Warnings warnings;
};

class AnimationReader {
 public:
  AnimationReader(const Document& document, const NodeTree& tree, const MorphedNodes& morphed,
                  Model& model)
      : document_(document), model_(model), targets_(document, tree, morphed, model) {}

  void Read(const std::vector<Element>& animations) {
    for (const Element animation : animations) FindTracks(animation, 0);
    ParallelFor(tracks_.size(), [&](size_t i) { ReadCurves(tracks_[i]); });
    for (const Track& track : tracks_) model_.warnings.Add(track.warnings);
    for (const Element clip : document_.Library("library_animation_clips", "animation_clip")) {
      AddClip(clip);
    }
    if (!model_.animations.empty()) return;
    Animation all = {std::string(animations.size() == 1 ? LabelOf(animations[0]) : "")};
    Append(tracks_, 0, kForever, all);
    if (!all.channels.empty()) model_.animations.push_back(std::move(all));
  }

 private:
  // NOLINTNEXTLINE(misc-no-recursion): the depth is limited
  void FindTracks(Element animation, size_t depth) {
    CheckLimit(depth, kModelNesting);
    const size_t first = tracks_.size();
    for (const Element channel : Children(animation, "channel")) {
      const std::string_view address = Attribute(channel, "target");
      const std::optional<Target> target = targets_.Find(address);
      if (!target) {
        model_.warnings.Add(
            {"skipped_animation",
             fmt::format("The animation of {} is left out: that is no matrix, "
                         "translation, rotation, scale, visibility or morph weight.",
                         Quote(address))});
      } else if (!target->nodes.empty()) {
        tracks_.push_back({channel, *target});
      }
    }
    for (const Element inner : Children(animation, "animation")) FindTracks(inner, depth + 1);
    ranges_[animation] = {first, tracks_.size() - first};
  }

  void ReadCurves(Track& track) const {
    const std::string_view url = Attribute(track.channel, "source");
    const Element sampler = document_.Find("sampler", url, track.channel.parent());
    if (!sampler) {
      return track.warnings.Add(Document::Missing("skipped_animation", track.channel, url));
    }
    const Target& target = track.target;
    const bool is_matrix = target.property == AnimatedProperty::kPlacement && target.count == 16;
    try {
      track.curves = ReadSampler(document_, sampler, target.count, is_matrix, track.warnings);
    } catch (const Error& error) {
      if (error.kind != ErrorKind::kInvalid) throw;
      track.warnings.Add({"skipped_animation", fmt::format("{} It is not played.", error.what())});
    }
  }

  void AddClip(Element clip) {
    constexpr double kLongest = 1e9;
    const double start =
        std::clamp(NumberIn(Attribute(clip, "start")).value_or(0), -kLongest, kLongest);
    const double end = NumberIn(Attribute(clip, "end")).value_or(kForever);
    Animation made = {std::string(LabelOf(clip))};
    for (const Element instance : Children(clip, "instance_animation")) {
      const std::string_view url = Attribute(instance, "url");
      const auto range = ranges_.find(document_.Find("animation", url));
      if (range == ranges_.end()) {
        model_.warnings.Add(Document::Missing("skipped_animation", instance, url));
        continue;
      }
      const auto [first, count] = range->second;
      Append(std::span(tracks_).subspan(first, count), start, end > start ? end : kForever, made);
    }
    if (!made.channels.empty()) model_.animations.push_back(std::move(made));
  }

  void Append(std::span<const Track> tracks, double start, double end, Animation& animation) const {
    for (const Track& track : tracks) {
      document_.Spend(1);
      for (AnimationChannel channel : track.curves) {
        document_.Spend(channel.values->size() + sizeof(channel) * track.target.nodes.size());
        CutToClip(channel, start, end);
        channel.property = track.target.property;
        channel.first += track.target.first;
        for (const int32_t node : track.target.nodes) {
          channel.node = node;
          animation.channels.push_back(channel);
        }
      }
    }
  }

  const Document& document_;
  Model& model_;
  TargetFinder targets_;
  std::vector<Track> tracks_;
  // The first track of each <animation> and their number, with those of the ones within it.
  std::map<Element, std::pair<size_t, size_t>> ranges_;
};

}  // namespace

void AddAnimations(const Document& document, const NodeTree& tree, const MorphedNodes& morphed,
                   Model& model) {
  const std::vector<Element> animations = document.Library("library_animations", "animation");
  if (!animations.empty()) AnimationReader(document, tree, morphed, model).Read(animations);
}

}  // namespace rasterd::dae
