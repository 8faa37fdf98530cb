#include "core/scene/texture.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include "core/base/parallel.h"
#include "core/image/decode.h"

namespace rasterd {
namespace {

// Converts between a channel's codes and light, in 16 bits.
class Transfer {
 public:
  explicit Transfer(ColorSpace space) {
    for (size_t code = 0; code < light_.size(); ++code) {
      light_[code] = space == ColorSpace::kLinear
                         ? code * 257
                         : static_cast<uint16_t>(std::lround(LinearOfSrgb8()[code] * 65535));
    }
    size_t code = 0;
    for (size_t step = 0; step < codes_.size(); ++step) {
      const size_t middle = step * kStep + kStep / 2;
      while (code < 255 && 2 * middle > size_t{light_[code]} + light_[code + 1]) ++code;
      codes_[step] = code;
    }
  }

  static const Transfer& Of(ColorSpace space) {
    static const std::array kBoth = {Transfer(ColorSpace::kSrgb), Transfer(ColorSpace::kLinear)};
    return kBoth[static_cast<size_t>(space)];
  }

  [[nodiscard]] uint32_t Light(uint8_t code) const { return light_[code]; }
  [[nodiscard]] uint8_t Code(uint64_t light) const { return codes_[light / kStep]; }

 private:
  static constexpr size_t kStep = 8;  // under half of the 20 between the darkest sRGB codes
  std::array<uint16_t, 256> light_{};
  std::array<uint8_t, 65536 / kStep> codes_{};
};

struct Level {
  Rgba8* texels;
  int width;
  int height;

  [[nodiscard]] Rgba8* Row(size_t y) const { return texels + y * (width + 1); }
};

Level LevelOf(Texture& texture, int level) {
  return {&texture.texels[texture.level_start[level]], std::max(1, texture.width >> level),
          std::max(1, texture.height >> level)};
}

// The texels of a line of `size` that texel `index` of the halved line covers, from 2 * index on,
// and by how much. With an odd size, each shares a texel with its neighbours.
struct Taps {
  Taps(int index, int size) {
    const uint32_t half = size / 2;
    if (size == 1) return;
    count = 2 + size % 2;
    if (count == 3) weights = {half - index, half, index + 1U};
  }

  int count = 1;
  std::array<uint32_t, 3> weights = {1, 1, 1};
};

class Halver {
 public:
  Halver(const Level& from, ColorSpace space, bool by_coverage)
      : from_(from), transfer_(Transfer::Of(space)), by_coverage_(by_coverage) {}

  void HalveRow(int y, std::span<Rgba8> out) const {
    const bool even = from_.width % 2 == 0 && from_.height % 2 == 0;
    const Rgba8* top = from_.Row(size_t{2} * y);
    const Rgba8* bottom = from_.Row(size_t{2} * y + 1);
    for (size_t x = 0; x < out.size(); ++x, top += 2, bottom += 2) {
      if (even && IsFlat(top, bottom)) {
        out[x] = *top;
      } else if (even &&
                 (!by_coverage_ || (top[0].a & top[1].a & bottom[0].a & bottom[1].a) == 255)) {
        out[x] = AverageOfFour(top, bottom);
      } else {
        out[x] = WeightedAverage(static_cast<int>(x), y);
      }
    }
  }

 private:
  static bool IsFlat(const Rgba8* top, const Rgba8* bottom) {
    uint64_t top_pair = 0;
    uint64_t bottom_pair = 0;
    std::memcpy(&top_pair, top, sizeof top_pair);
    std::memcpy(&bottom_pair, bottom, sizeof bottom_pair);
    return ((top_pair ^ bottom_pair) | (top_pair ^ std::rotl(top_pair, 32))) == 0;
  }

  Rgba8 AverageOfFour(const Rgba8* top, const Rgba8* bottom) const {
    const auto average = [&](uint8_t Rgba8::*channel) {
      return transfer_.Code((transfer_.Light(top[0].*channel) + transfer_.Light(top[1].*channel) +
                             transfer_.Light(bottom[0].*channel) +
                             transfer_.Light(bottom[1].*channel)) /
                            4);
    };
    const auto alpha = (top[0].a + top[1].a + bottom[0].a + bottom[1].a + 2) / 4;
    return {average(&Rgba8::r), average(&Rgba8::g), average(&Rgba8::b),
            static_cast<uint8_t>(alpha)};
  }

  [[nodiscard]] Rgba8 WeightedAverage(int x, int y) const {
    const Taps across(x, from_.width);
    const Taps down(y, from_.height);
    // Areas sum to under 2^28, coverage is under 2^16 and so is light.
    std::array<uint64_t, 3> light{};
    uint64_t total_weight = 0;
    uint64_t alpha = 0;
    uint64_t total_area = 0;
    for (int j = 0; j < down.count; ++j) {
      for (int i = 0; i < across.count; ++i) {
        const Rgba8 texel = from_.Row(2 * y + j)[2 * x + i];
        const uint64_t area = uint64_t{across.weights[i]} * down.weights[j];
        // The 1 keeps the colour of a wholly clear region.
        const uint64_t weight = by_coverage_ ? area * (texel.a * 256 + 1) : area;
        light[0] += weight * transfer_.Light(texel.r);
        light[1] += weight * transfer_.Light(texel.g);
        light[2] += weight * transfer_.Light(texel.b);
        total_weight += weight;
        alpha += area * texel.a;
        total_area += area;
      }
    }
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): there is at least one tap
    return {transfer_.Code(light[0] / total_weight), transfer_.Code(light[1] / total_weight),
            transfer_.Code(light[2] / total_weight),
            static_cast<uint8_t>((alpha + total_area / 2) / total_area)};
  }

  Level from_;
  const Transfer& transfer_;
  bool by_coverage_;
};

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
void FinishLevel(const Level& level, const Visit& visit) {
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

}  // namespace

Texture RemakeTexture(Texture texture, ColorSpace color_space, AlphaUse alpha) {
  std::atomic<bool> opaque = true;
  FinishLevel(LevelOf(texture, 0), [&](int /*y*/, std::span<Rgba8> row) {
    if (opaque && !IsOpaque(row)) opaque = false;
  });
  texture.opaque = opaque;
  texture.color_space = color_space;
  for (int level = 1; level < texture.levels; ++level) {
    const Halver halver(LevelOf(texture, level - 1), color_space,
                        alpha == AlphaUse::kCoverage && !texture.opaque);
    FinishLevel(LevelOf(texture, level),
                [&](int y, std::span<Rgba8> row) { halver.HalveRow(y, row); });
  }
  return texture;
}

Texture MakeTexture(const Image<Rgba8>& image, ColorSpace color_space, AlphaUse alpha) {
  Texture texture = Allocate(image.width, image.height);
  const Level first = LevelOf(texture, 0);
  for (int y = 0; y < image.height; ++y) std::copy_n(image.Row(y), image.width, first.Row(y));
  return RemakeTexture(std::move(texture), color_space, alpha);
}

Texture DecodeTexture(ByteView file, ColorSpace color_space, AlphaUse alpha) {
  const ImageSize size = MeasureImage(file);
  Texture texture = Allocate(size.width, size.height);
  DecodeImageInto(file, texture.texels.data(), size.width + 1);
  return RemakeTexture(std::move(texture), color_space, alpha);
}

}  // namespace rasterd
