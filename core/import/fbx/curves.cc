#include "core/import/fbx/curves.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "core/base/stopping.h"
#include "core/import/fbx/keys.h"
#include "core/import/material_sketch.h"

namespace rasterd::fbx {
namespace {

// Four numbers for each set of attributes. From version 7200, text has their bits as integers.
Buffer<float> ReadAttributeData(const Tree& tree, const Record& record) {
  constexpr int kFirstWithBits = 7200;
  if (record.binary || tree.Version() < kFirstWithBits) return tree.List<float>(record);
  const Buffer<int64_t> bits = tree.List<int64_t>(record);
  Buffer<float> data(bits.size());
  ForEachIndex(bits.size(),
               [&](size_t i) { data[i] = std::bit_cast<float>(static_cast<uint32_t>(bits[i])); });
  return data;
}

// Runs of keys share their attributes. Keys that have none are linear.
std::vector<Key> ReadKeys(const Tree& tree, const Record& curve, double ticks_per_second) {
  const Buffer<int64_t> ticks = tree.List<int64_t>(curve["KeyTime"]);
  const Buffer<float> values = tree.List<float>(curve["KeyValueFloat"]);
  const Buffer<int64_t> flags = tree.List<int64_t>(curve["KeyAttrFlags"]);
  const Buffer<float> data = ReadAttributeData(tree, curve["KeyAttrDataFloat"]);
  const Buffer<int32_t> runs = tree.List<int32_t>(curve["KeyAttrRefCount"]);
  const size_t run_count = std::min({flags.size(), runs.size(), data.size() / 4});
  std::vector<Key> keys(std::min(ticks.size(), values.size()));
  Key shared;
  size_t run = 0;
  int64_t left = 0;
  ForEachIndex(keys.size(), [&](size_t i) {
    for (; left <= 0 && run < run_count; left = runs[run++]) {
      const float* own = &data[4 * run];
      shared = {.flags = static_cast<uint32_t>(flags[run]), .data = {own[0], own[1], own[2]}};
      // In ten-thousandths, packed into the third number.
      const auto weights = std::bit_cast<uint32_t>(own[2]);
      if ((shared.flags & kWeightedRight) != 0) shared.right_weight = (weights & 0xFFFF) * 1e-4;
      if ((shared.flags & kWeightedNextLeft) != 0) shared.next_left_weight = (weights >> 16) * 1e-4;
    }
    --left;
    keys[i] = shared;
    keys[i].seconds = static_cast<double>(ticks[i]) / ticks_per_second;
    keys[i].value = values[i];
  });
  return keys;
}

// Version 6 lists each key as its time, its value, and letters that say which numbers follow.
class OldKeyReader {
 public:
  OldKeyReader(const Tree& tree, const Record& channel)
      : numbers_(tree.List<double>(channel["Key"])), version_(channel["KeyVer"].Number(4005)) {}

  // Nothing if a key is cut short or of an unknown kind.
  std::optional<std::vector<Key>> Read(double ticks_per_second) {
    std::vector<Key> keys;
    StopCheck check;
    while (next_ < numbers_.size()) {
      check.Step();
      Key& key = keys.emplace_back();
      key.seconds = Next() / ticks_per_second;
      key.value = Next();
      const double kind = Next();
      if (kind == 'C')
        key.flags = kConstant | (version_ >= 4004 && Next() == 'n' ? kConstantNext : 0);
      const bool known = kind == 'U' ? ReadCubic(key) : kind == 'L' || kind == 'C';
      if (!known || next_ > numbers_.size()) return std::nullopt;
    }
    return keys;
  }

 private:
  double Next() { return next_++ < numbers_.size() ? numbers_[next_ - 1] : 0; }

  bool ReadCubic(Key& key) {
    const double tangent = Next();
    key.flags = kCubic | kTimeIndependent | kClampProgressive;
    int weight_lists = version_ >= 4005 ? 1 : 0;
    if (tangent == 's' || tangent == 'b') {
      key.flags = kCubic | kTangentUser;
      key.data = {Next(), Next(), 0};
      weight_lists = version_ >= 4004 ? 1 : 0;
    } else if (tangent == 't') {
      key.flags = kCubic | kTangentTcb;
      key.data = {Next(), Next(), Next()};
      weight_lists = 0;
    } else if (tangent == 'p' || tangent == 'q') {  // automatic, with a bias that is not used
      next_ += 2;
      ++weight_lists;
    } else if (tangent != 'a') {
      return false;
    }
    for (; weight_lists > 0; --weight_lists) {
      const double sides = Next();
      if (sides == 'a' || sides == 'r') key.right_weight = ClampToUnit(Next());
      if (sides == 'a' || sides == 'l') key.next_left_weight = ClampToUnit(Next());
    }
    return true;
  }

  Buffer<double> numbers_;
  double version_;
  size_t next_ = 0;
};

Extrapolation ReadExtrapolation(const Record& record) {
  using Mode = Extrapolation::Mode;
  const double type = record["Type"].Number(0);
  Extrapolation extrapolation;
  if (type == 'K') extrapolation.mode = Mode::kSlope;
  if (type == 'R') extrapolation.mode = Mode::kRepeat;
  if (type == 'M') extrapolation.mode = Mode::kMirror;
  if (type == 'A') extrapolation.mode = Mode::kClimb;
  if (const double repeats = record["Repetition"].Number(-1); repeats >= 0) {
    extrapolation.repeats = repeats;
  }
  return extrapolation;
}

}  // namespace

std::optional<AnimationChannel> ReadCurve(const Tree& tree, const Record& curve,
                                          double ticks_per_second, bool& damaged) {
  const std::optional<std::vector<Key>> read =
      curve["Key"] ? OldKeyReader(tree, curve).Read(ticks_per_second)
                   : ReadKeys(tree, curve, ticks_per_second);
  const auto is_finite = [](const Key& key) {
    return std::isfinite(static_cast<float>(key.seconds)) && std::isfinite(key.value);
  };
  damaged = !read || !std::ranges::all_of(*read, is_finite) ||
            !std::ranges::is_sorted(*read, {}, &Key::seconds);
  if (damaged || read->empty()) return std::nullopt;
  const std::vector<Key>& keys = *read;
  Buffer<float> times(keys.size());
  Buffer<float> values(keys.size());
  const bool is_linear =
      std::ranges::none_of(keys, [](const Key& key) { return key.flags & (kConstant | kCubic); });
  Buffer<CurveSpan> spans(is_linear ? 0 : keys.size() - 1);
  ForEachIndex(keys.size(), [&](size_t i) {
    times[i] = static_cast<float>(keys[i].seconds);
    values[i] = static_cast<float>(keys[i].value);
    if (i < spans.size()) spans[i] = SpanAfter(keys, i);
  });
  AnimationChannel channel = {.times = std::make_shared<const Buffer<float>>(std::move(times)),
                              .values = std::make_shared<const Buffer<float>>(std::move(values)),
                              .before = ReadExtrapolation(curve["Pre-Extrapolation"]),
                              .after = ReadExtrapolation(curve["Post-Extrapolation"])};
  if (!spans.empty()) {
    channel.interpolation = Interpolation::kSpans;
    channel.spans = std::make_shared<const Buffer<CurveSpan>>(std::move(spans));
  }
  return channel;
}

// The FBX SDK 2019.5 brought a second clock, and marks files on the first with 127.
double TicksPerSecond(const Tree& tree) {
  constexpr double kFirstClock = 127;
  const Record& flags = tree.Root()["FBXHeaderExtension"]["OtherFlags"];
  return flags["TCDefinition"].Number(kFirstClock) == kFirstClock ? 46'186'158'000.0
                                                                  : 141'120'000.0;
}

}  // namespace rasterd::fbx
