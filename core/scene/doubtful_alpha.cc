#include "core/scene/doubtful_alpha.h"

#include <atomic>
#include <utility>

#include "core/base/parallel.h"
#include "core/scene/first_level.h"

namespace rasterd {
namespace {

struct AlphaCounts {
  size_t clear = 0;
  size_t solid = 0;
  size_t partial = 0;
};

template <class Visit>
void ForEachRow(const MipLevel& level, const Visit& visit) {
  constexpr int kTexelsInTask = 1 << 17;
  ParallelRanges(level.height, kTexelsInTask / level.width, [&](size_t begin, size_t end) {
    for (size_t y = begin; y < end; ++y) visit(std::span(level.Row(y), level.width));
  });
}

// A texel counts as clear or solid within `slack` of 0 or 255.
AlphaCounts CountAlpha(const MipLevel& level, int slack) {
  const size_t texels = size_t{1} * level.width * level.height;
  std::atomic<size_t> clear = 0;
  std::atomic<size_t> not_solid = 0;
  ForEachRow(level, [&](std::span<const Rgba8> row) {
    if (IsOpaque(row)) return;
    size_t clear_in_row = 0;
    size_t not_solid_in_row = 0;
    for (const Rgba8 texel : row) {
      clear_in_row += texel.a <= slack ? 1 : 0;
      not_solid_in_row += texel.a < 255 - slack ? 1 : 0;
    }
    clear += clear_in_row;
    not_solid += not_solid_in_row;
  });
  return {clear, texels - not_solid, not_solid - clear};
}

bool IsCutOut(const MipLevel& level) {
  // Lossy compression and resizing move a flat alpha by a few steps.
  constexpr int kSlack = 15;
  const auto [clear, solid, partial] = CountAlpha(level, kSlack);
  // The soft edges of grass or needles can take a fifth of an image. A gloss map that is mostly
  // black differs from those by having next to nothing solid.
  return clear > 0 && solid > 0 && 4 * partial <= clear + solid && partial <= 2 * solid;
}

}  // namespace

Texture RemakeAsPossibleCutOut(Texture texture) {
  const bool cut_out = IsCutOut(LevelOf(texture, 0));
  texture = RemakeTexture(std::move(texture), ColorSpace::kSrgb,
                          cut_out ? AlphaUse::kCoverage : AlphaUse::kData);
  texture.cut_out = cut_out;
  return texture;
}

Texture RemakeAsVisible(Texture texture) {
  const MipLevel first = LevelOf(texture, 0);
  const bool may_be_clear = first.texels[0].a == 0;
  if (may_be_clear && CountAlpha(first, 0).clear == size_t{1} * first.width * first.height) {
    ForEachRow(first, [](std::span<Rgba8> row) {
      for (Rgba8& texel : row) texel.a = 255;
    });
  }
  return RemakeTexture(std::move(texture), ColorSpace::kSrgb, AlphaUse::kCoverage);
}

}  // namespace rasterd
