#include "server/check/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/image/animation.h"
#include "host/files/mapped_file.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

template <class Read>
void ReadBoth(const ImageFile& a, const ImageFile& b, const Read& read) {
  ParallelFor(2, [&](size_t side) {
    const ImageFile& file = side == 0 ? a : b;
    try {
      read(side, file.bytes);
    } catch (const Error& error) {
      throw Error(error.kind, error.code, fmt::format("{}: {}", file.name, error.what()));
    }
  });
}

}  // namespace

ImagePair ReadPair(const ImageFile& a, const ImageFile& b, const Rules& rules) {
  std::array<std::vector<StillFrame>, 2> frames;
  ReadBoth(a, b, [&](size_t side, const SharedBytes& file) { frames[side] = SplitFrames(file); });
  const auto read_frame = [&](size_t index) {
    ImagePair pair;
    ReadBoth(a, b, [&](size_t side, const SharedBytes& /*file*/) {
      pair.samples[side] = ReadSamples(frames[side][index].file);
    });
    return pair;
  };

  Timelines timelines = {{frames[0].size(), frames[1].size()}};
  const size_t common = std::min(frames[0].size(), frames[1].size());
  for (size_t i = 0; common > 1 && i < common; ++i) {
    timelines.same_times &= frames[0][i].seconds == frames[1][i].seconds;
    if (AsText(frames[0][i].file.view) == AsText(frames[1][i].file.view)) continue;
    if (CompareImages(read_frame(i), rules, DiffPicture::kNever).match) continue;
    timelines.shown = i;
    break;
  }
  return {read_frame(timelines.shown).samples, timelines};
}

uint64_t Comparison::Area() const {
  return std::max(uint64_t{1} * shapes[0][0] * shapes[0][1],
                  uint64_t{1} * shapes[1][0] * shapes[1][1]);
}

std::string Comparison::Describe() const {
  const auto& [a, b] = shapes;
  if (const auto [first, second] = timelines.frames; first != second) {
    return fmt::format("the numbers of frames differ: {} and {}", first, second);
  }
  if (!timelines.same_times) return "the frame rates differ";
  if (a[0] != b[0] || a[1] != b[1]) {
    return fmt::format("the sizes differ: {}x{} and {}x{}", a[0], a[1], b[0], b[1]);
  }
  if (!comparable) return fmt::format("the shapes differ: {} and {} channels", a[2], b[2]);
  const uint64_t pixels = difference.pixels;
  std::string text =
      fmt::format("{} of {} differ{}", pixels, Counted(Area(), "pixel"), pixels == 1 ? "s" : "");
  if (timelines.frames[0] > 1) text = fmt::format("in frame {}, {}", timelines.shown, text);
  if (pixels != 0) {
    const double percent = 100 * static_cast<double>(pixels) / static_cast<double>(Area());
    text += percent < 0.01 ? " (under 0.01%)" : fmt::format(" ({:.2f}%)", percent);
    if (difference.max > 0) text += fmt::format(", by up to {:.7g}", difference.max);
  }
  if (difference.non_finite != 0) {
    text += fmt::format("; NaN or an infinity in {}", difference.non_finite);
  }
  if (difference.excused != 0) text += fmt::format("; {} more excused", difference.excused);
  if (pixels != 0 && match) text += "; within the allowance";
  return text;
}

Json Comparison::ToJson() const {
  const Region& box = difference.bounds;
  return {{"match", match},
          {"pixels", difference.pixels},
          {"max", comparable ? Json(difference.max) : Json()},
          {"total", Area()},
          {"excused", difference.excused},
          {"non_finite", difference.non_finite},
          {"bounds", box.width == 0 ? Json() : Json{box.x, box.y, box.width, box.height}},
          {"sizes", {{shapes[0][0], shapes[0][1]}, {shapes[1][0], shapes[1][1]}}},
          {"message", Describe()}};
}

Comparison CompareImages(const ImagePair& pair, const Rules& rules, DiffPicture wanted) {
  const auto& [a, b] = pair.samples;
  Comparison result;
  result.timelines = pair.timelines;
  result.shapes = {{{a.width, a.height, a.channels}, {b.width, b.height, b.channels}}};
  result.comparable = AreComparable(a, b);
  if (!result.comparable) {
    result.difference.pixels = result.Area();
    return result;
  }
  if (wanted != DiffPicture::kNever && std::max(a.width, a.height) > kMaxImageSide) {
    throw Error(
        ErrorKind::kTooLarge, "image_too_large",
        fmt::format("A picture of differences has at most {} pixels to a side. Ask for none.",
                    kMaxImageSide));
  }
  Image<uint8_t> marks;
  result.difference =
      Compare(a, b, rules.leniency, wanted == DiffPicture::kNever ? nullptr : &marks);
  result.match = pair.timelines.Agree() && rules.Allow(result.difference.pixels, result.Area());
  if (wanted == DiffPicture::kAlways || (wanted == DiffPicture::kIfMismatched && !result.match)) {
    result.picture = EncodeMarks(marks);
  }
  return result;
}

Comparison CompareImageFiles(const ImageFile& a, const ImageFile& b, const Rules& rules,
                             DiffPicture wanted) {
  const auto compare = [&] { return CompareImages(ReadPair(a, b, rules), rules, wanted); };
  return IfUnchanged(a.bytes, [&] { return IfUnchanged(b.bytes, compare); });
}

}  // namespace rasterd
