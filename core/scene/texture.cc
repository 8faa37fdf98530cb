#include "core/scene/texture.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/image/decode.h"
#include "core/scene/first_level.h"

namespace rasterd {
namespace {

Texture Allocate(int width, int height) {
  Texture texture{.width = width, .height = height};
  texture.levels = static_cast<int>(std::bit_width(static_cast<unsigned>(std::max(width, height))));
  int32_t size = 0;
  for (int level = 0; level < texture.levels; ++level) {
    texture.level_start[level] = size;
    size += (std::max(1, width >> level) + 1) * (std::max(1, height >> level) + 1);
  }
  texture.texels.resize(size);
  return texture;
}

// Calls `visit` with each row, in parallel, and then fills the level's extra column and row.
template <class Visit>
void FinishLevel(const MipLevel& level, const Visit& visit) {
  constexpr int kTexelsInTask = 1 << 15;
  ParallelRanges(level.height, kTexelsInTask / level.width, [&](size_t begin, size_t end) {
    for (size_t y = begin; y < end; ++y) {
      Rgba8* row = level.Row(y);
      visit(static_cast<int>(y), std::span(row, level.width));
      row[level.width] = row[0];
    }
  });
  std::copy_n(level.Row(0), level.width + 1, level.Row(level.height));
}

}  // namespace

MipLevel LevelOf(Texture& texture, int level) {
  return {&texture.texels[texture.level_start[level]], std::max(1, texture.width >> level),
          std::max(1, texture.height >> level)};
}

bool IsOpaque(std::span<const Rgba8> row) {
  constexpr size_t kBlock = 16;  // a fixed count, which the compiler vectorizes
  std::array<uint32_t, kBlock> common{};
  common.fill(~0U);
  for (; row.size() >= kBlock; row = row.subspan(kBlock)) {
    for (size_t i = 0; i < kBlock; ++i) common[i] &= std::bit_cast<uint32_t>(row[i]);
  }
  const auto is_opaque = [](auto texel) { return std::bit_cast<Rgba8>(texel).a == 255; };
  return std::ranges::all_of(common, is_opaque) && std::ranges::all_of(row, is_opaque);
}

Texture RemakeTexture(Texture texture, ColorSpace color_space, AlphaUse alpha) {
  // Alpha that is only data is not worth a pass over the image.
  std::atomic<bool> opaque = alpha == AlphaUse::kCoverage;
  FinishLevel(LevelOf(texture, 0), [&](int /*y*/, std::span<Rgba8> row) {
    if (opaque && !IsOpaque(row)) opaque = false;
  });
  texture.opaque = opaque;
  texture.cut_out = false;
  texture.color_space = color_space;
  if (texture.opaque) alpha = AlphaUse::kData;
  for (int level = 1; level < texture.levels; ++level) {
    const MipLevel above = LevelOf(texture, level - 1);
    FinishLevel(LevelOf(texture, level),
                [&](int y, std::span<Rgba8> row) { HalveRow(above, color_space, alpha, y, row); });
  }
  return texture;
}

Texture MakeTexture(const Image<Rgba8>& image, ColorSpace color_space, AlphaUse alpha) {
  Texture texture = Allocate(image.width, image.height);
  const MipLevel first = LevelOf(texture, 0);
  for (int y = 0; y < image.height; ++y) {
    ThrowIfStopped();
    std::copy_n(image.Row(y), image.width, first.Row(y));
  }
  return RemakeTexture(std::move(texture), color_space, alpha);
}

Texture DecodeFirstLevel(ByteView file) {
  const ImageSize size = MeasureImage(file);
  Texture texture = Allocate(size.width, size.height);
  DecodeImageInto(file, texture.texels.data(), size.width + 1);
  return texture;
}

Texture DecodeTexture(ByteView file, ColorSpace color_space, AlphaUse alpha) {
  return RemakeTexture(DecodeFirstLevel(file), color_space, alpha);
}

}  // namespace rasterd
