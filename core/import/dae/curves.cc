#include "core/import/dae/curves.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/dae/numbers.h"
#include "core/import/dae/sources.h"
#include "core/mesh/vertices.h"

namespace rasterd::dae {
namespace {

template <class T>
std::shared_ptr<const Buffer<T>> Share(Buffer<T> buffer) {
  return std::make_shared<const Buffer<T>>(std::move(buffer));
}

// COLLADA 1.5 has an attribute, and Maya an extension of the times.
Extrapolation ExtrapolationOf(std::string_view behavior, Element infinity) {
  using Mode = Extrapolation::Mode;
  const std::string_view name = infinity ? TextOf(infinity) : behavior;
  if (name == "GRADIENT" || name == "LINEAR") return {Mode::kSlope};
  if (name == "CYCLE") return {Mode::kRepeat};
  if (name == "CYCLE_RELATIVE") return {Mode::kClimb};
  return {name == "OSCILLATE" ? Mode::kMirror : Mode::kHold};
}

class SamplerReader {
 public:
  SamplerReader(const Document& document, Element sampler, size_t width)
      : document_(document), sampler_(sampler), width_(width) {
    const Element input = SourceOf(document, sampler, "INPUT");
    times_ = Floats("INPUT", 1);
    values_ = Floats("OUTPUT", width);
    if (times_.empty()) return;
    if (values_.size() != times_.size() * width) {
      throw document.Fault(sampler, fmt::format("has {} times and {} numbers, for a target of {}.",
                                                times_.size(), values_.size(), width));
    }
    if (!std::ranges::is_sorted(times_)) throw document.Fault(sampler, "has times that fall.");
    names_ = ReadWords(document, ArrayOf(document, SourceOf(document, sampler, "INTERPOLATION")));
    base_.before =
        ExtrapolationOf(Attribute(sampler, "pre_behavior"), Extension(input, "pre_infinity"));
    base_.after =
        ExtrapolationOf(Attribute(sampler, "post_behavior"), Extension(input, "post_infinity"));
  }

  std::vector<AnimationChannel> Read(bool is_matrix, Warnings& warnings) {
    if (times_.empty()) return {};
    if (std::ranges::find(names_, "BSPLINE") != names_.end()) {
      warnings.Add(
          {"skipped_animation",
           fmt::format("The B-spline of {} is played as straight lines.", Describe(sampler_))});
    }
    if (!is_matrix && std::ranges::any_of(names_, HasTangents)) {
      arriving_ = Floats("IN_TANGENT", 2 * width_);
      leaving_ = Floats("OUT_TANGENT", 2 * width_);
      const size_t size = leaving_.size();
      if (arriving_.size() == size && (size == values_.size() || size == 2 * values_.size())) {
        return CurvedChannels();
      }
    }
    return {StraightChannel(is_matrix ? Interpolation::kMatrix : Interpolation::kLinear)};
  }

 private:
  static bool HasTangents(std::string_view name) {
    return name == "BEZIER" || name == "HERMITE" || name == "CARDINAL";
  }

  [[nodiscard]] Buffer<float> Floats(std::string_view semantic, size_t usual_width) const {
    const Element source = SourceOf(document_, sampler_, semantic);
    const Buffer<double> numbers = Table(document_, source, usual_width).Flat();
    return MakeBuffer(numbers.size(), [&](size_t i) {
      if (std::abs(numbers[i]) <= std::numeric_limits<float>::max()) {
        return static_cast<float>(numbers[i]);
      }
      throw document_.Fault(source, "holds a number that is not finite.");
    });
  }

  // Of the way from this key to the next.
  [[nodiscard]] std::string_view NameAt(size_t key) const {
    return names_.empty() ? "LINEAR" : names_[std::min(key, names_.size() - 1)];
  }

  // A step is a line to the same value, and a second key at its end.
  [[nodiscard]] AnimationChannel StraightChannel(Interpolation interpolation) const {
    Buffer<float> times;
    Buffer<float> values;
    const auto add = [&](float time, size_t key) {
      times.push_back(time);
      const float* first = &values_[key * width_];
      values.insert(values.end(), first, first + width_);
    };
    ForEachIndex(times_.size(), [&](size_t key) {
      if (key > 0 && NameAt(key - 1) == "STEP") add(times_[key], key - 1);
      add(times_[key], key);
    });
    AnimationChannel channel = base_;
    channel.width = width_;
    channel.interpolation = interpolation;
    channel.times = Share(std::move(times));
    channel.values = Share(std::move(values));
    return channel;
  }

  // A Bézier curve lists its control points, and a Hermite curve its tangents. Either gives a time
  // with each value, or leaves the times at thirds.
  [[nodiscard]] CurveSpan SpanOf(size_t key, size_t column) const {
    const std::string_view name = NameAt(key);
    if (name == "STEP") return {CurveSpan::Shape::kHold, {0, 0}, {0, 0}};
    if (!HasTangents(name)) return {CurveSpan::Shape::kLine, {0, 0}, {0, 0}};
    const bool timed = leaving_.size() > values_.size();
    const auto handle = [&](const Buffer<float>& tangents, size_t at, float sign) {
      const size_t place = at * width_ + column;
      const Vec2f written =
          timed ? Vec2f{tangents[2 * place], tangents[2 * place + 1]} : Vec2f{0, tangents[place]};
      Vec2f made = name == "BEZIER"
                       ? Vec2f{sign * (written.x - times_[at]), sign * (written.y - values_[place])}
                       : Vec2f{written.x / 3, written.y / 3};
      if (!timed) made.x = (times_[key + 1] - times_[key]) / 3;
      return made;
    };
    return {CurveSpan::Shape::kBezier, handle(leaving_, key, 1), handle(arriving_, key + 1, -1)};
  }

  [[nodiscard]] std::vector<AnimationChannel> CurvedChannels() const {
    std::vector<AnimationChannel> channels(width_, base_);
    const auto times = Share(times_);
    for (size_t column = 0; column < width_; ++column) {
      AnimationChannel& channel = channels[column];
      channel.first = column;
      channel.interpolation = Interpolation::kSpans;
      channel.times = times;
      channel.values = Share(
          MakeBuffer(times_.size(), [&](size_t key) { return values_[key * width_ + column]; }));
      channel.spans =
          Share(MakeBuffer(times_.size() - 1, [&](size_t key) { return SpanOf(key, column); }));
    }
    return channels;
  }

  const Document& document_;
  Element sampler_;
  size_t width_;
  AnimationChannel base_;
  Buffer<float> times_;
  Buffer<float> values_;
  Buffer<float> arriving_;
  Buffer<float> leaving_;
  std::vector<std::string_view> names_;  // of the interpolations
};

// Drops the keys past `end`, and puts one there.
void EndAt(AnimationChannel& channel, float end) {
  const Buffer<float>& times = *channel.times;
  const size_t kept = std::ranges::upper_bound(times, end) - times.begin();
  const std::vector<double> last = Sample(channel, end);
  Buffer<float> new_times(times.data(), times.data() + kept);
  Buffer<float> values(channel.values->data(), channel.values->data() + kept * channel.width);
  if (kept == 0 || times[kept - 1] < end) {
    new_times.push_back(end);
    for (const double number : last) values.push_back(static_cast<float>(number));
    if (channel.spans && kept > 0) {
      // The same slopes at both ends give the same cubic, if its handles were at thirds.
      Buffer<CurveSpan> spans(channel.spans->data(), channel.spans->data() + kept);
      const float seconds = end - times[kept - 1];
      const float share = seconds / (times[kept] - times[kept - 1]);
      const double nudge = seconds / 1024.0;
      const double slope = (last[0] - Sample(channel, end - nudge)[0]) / nudge;
      CurveSpan& span = spans.back();
      span.leaving = {span.leaving.x * share, span.leaving.y * share};
      span.arriving = {seconds / 3, static_cast<float>(slope * seconds / 3)};
      channel.spans = Share(std::move(spans));
    }
  }
  channel.times = Share(std::move(new_times));
  channel.values = Share(std::move(values));
  channel.after = {};
}

}  // namespace

std::vector<AnimationChannel> ReadSampler(const Document& document, Element sampler, size_t width,
                                          bool is_matrix, Warnings& warnings) {
  return SamplerReader(document, sampler, width).Read(is_matrix, warnings);
}

void CutToClip(AnimationChannel& channel, double start, double end) {
  const double length = channel.times->back() - channel.times->front();
  if (end < channel.times->back() && static_cast<float>(end) < channel.times->back()) {
    EndAt(channel, static_cast<float>(end));
  } else if (length > 0) {
    channel.after.repeats = std::max(0.0, end - channel.times->back()) / length;
  }
  if (start == 0) return;
  const Buffer<float>& times = *channel.times;
  channel.times = Share(
      MakeBuffer(times.size(), [&](size_t i) { return times[i] - static_cast<float>(start); }));
}

}  // namespace rasterd::dae
