#include "core/frame/passes/dither.h"

#include <algorithm>
#include <array>

#include "core/base/parallel.h"
#include "core/frame/passes/passes.h"
#include "core/shade/crop.h"

namespace rasterd {
namespace {

constexpr int kLeastOffset = -4;
constexpr std::array<std::array<int, 4>, 4> kOffsets = {
    {{-4, 0, -3, 1}, {2, -2, 3, -1}, {-3, 1, -4, 0}, {3, -1, 2, -2}}};

// By code plus offset, from kLeastOffset: the five bits, widened again so that 31 is 255.
constexpr auto kCut = [] {
  std::array<uint8_t, 256 + 8> table{};
  for (int i = 0; i < std::ssize(table); ++i) {
    const int five_bits = std::clamp(i + kLeastOffset, 0, 255) >> 3;
    table[i] = static_cast<uint8_t>(five_bits << 3 | five_bits >> 2);
  }
  return table;
}();

}  // namespace

void DitherTo15Bits(Image<Rgba8>& image) {
  ParallelRanges(image.height, 32, [&image, width = image.width](size_t top, size_t end) {
    for (size_t y = top; y < end; ++y) {
      Rgba8* row = image.Row(static_cast<int>(y));
      for (int x = 0; x < width; ++x) {
        const Rgba8 pixel = row[x];
        if (pixel.a == 0) continue;
        const uint8_t* cut = &kCut[kOffsets[y % 4][x % 4] - kLeastOffset];
        row[x] = {cut[pixel.r], cut[pixel.g], cut[pixel.b], pixel.a};
      }
    }
  });
}

std::optional<Pass> DitherPass(const Subject& subject, Channel image) {
  if (!subject.pipeline.dither) return std::nullopt;
  return Pass{.reads = {image}, .writes = {image}, .run = [image](Drawing& drawing) {
                // The pattern belongs to the pixels of the whole picture.
                if (drawing.values.Find<Crop>() != nullptr) return;
                DitherTo15Bits(ColorsOf(image, drawing.frame));
              }};
}

}  // namespace rasterd
