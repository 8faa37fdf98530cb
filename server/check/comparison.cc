#include "server/check/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "host/files/mapped_file.h"
#include "server/system/text.h"

namespace rasterd {

std::array<Samples, 2> ReadPair(const ImageFile& a, const ImageFile& b) {
  std::array<Samples, 2> pair;
  ParallelFor(pair.size(), [&](size_t side) {
    const ImageFile& file = side == 0 ? a : b;
    try {
      pair[side] = ReadSamples(file.bytes);
    } catch (const Error& error) {
      throw Error(error.kind, error.code, fmt::format("{}: {}", file.name, error.what()));
    }
  });
  return pair;
}

uint64_t Comparison::Area() const {
  return std::max(uint64_t{1} * shapes[0][0] * shapes[0][1],
                  uint64_t{1} * shapes[1][0] * shapes[1][1]);
}

std::string Comparison::Describe() const {
  const auto& [a, b] = shapes;
  if (a[0] != b[0] || a[1] != b[1]) {
    return fmt::format("the sizes differ: {}x{} and {}x{}", a[0], a[1], b[0], b[1]);
  }
  if (!comparable) return fmt::format("the shapes differ: {} and {} channels", a[2], b[2]);
  const uint64_t pixels = difference.pixels;
  std::string text =
      fmt::format("{} of {} differ{}", pixels, Counted(Area(), "pixel"), pixels == 1 ? "s" : "");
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

Comparison CompareImages(const std::array<Samples, 2>& pair, const Rules& rules,
                         DiffPicture wanted) {
  const auto& [a, b] = pair;
  Comparison result;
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
  result.match = rules.Allow(result.difference.pixels, result.Area());
  if (wanted == DiffPicture::kAlways || (wanted == DiffPicture::kIfMismatched && !result.match)) {
    result.picture = EncodeMarks(marks);
  }
  return result;
}

Comparison CompareImageFiles(const ImageFile& a, const ImageFile& b, const Rules& rules,
                             DiffPicture wanted) {
  const auto compare = [&] { return CompareImages(ReadPair(a, b), rules, wanted); };
  return IfUnchanged(a.bytes, [&] { return IfUnchanged(b.bytes, compare); });
}

}  // namespace rasterd
