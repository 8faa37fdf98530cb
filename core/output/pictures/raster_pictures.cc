#include <fmt/core.h>

#include <array>
#include <cmath>
#include <numeric>

#include "core/output/pictures/painting.h"
#include "core/raster/primitive.h"

namespace rasterd {
namespace {

uint64_t Sum(const Image<uint32_t>& counts) {
  return std::accumulate(counts.pixels.begin(), counts.pixels.end(), uint64_t{0});
}

// Counts are long-tailed, so they go onto the ramp by their square root.
Rgba8 RampOfCount(uint32_t count, uint32_t most, float start) {
  const float share = most > 1 ? static_cast<float>(count - 1) / static_cast<float>(most - 1) : 1;
  return Ramp(start + (1 - start) * std::sqrt(share));
}

constexpr Rgba8 Shaded(Rgba8 color) { return Mix(color, kInk, 150); }

LegendKey CountedKey(Rgba8 color, std::string_view name, uint64_t count) {
  return {color, fmt::format("{} {}", name, WithCommas(count))};
}

}  // namespace

Picture PaintVertices(const Frame& frame) {
  const Image<uint32_t>& counts = frame.vertices;
  const uint32_t most = std::ranges::max(counts.pixels);
  const auto dot = [&](uint32_t count) { return RampOfCount(count, most, 0.45F); };
  Picture picture{MapPixels(counts, [&](uint32_t count) { return count ? dot(count) : kClear; }),
                  WithCommas(Sum(counts)) + " land in the image",
                  {},
                  "",
                  ""};
  picture.keys = {{dot(1), "one in the pixel"}};
  if (most > 1) picture.keys.push_back({dot(most), WithCommas(most)});
  // Lone pixels are hard to see, so a few vertices get larger dots.
  constexpr uint64_t kLeastPixelsPerDot = 200;
  if (CountOtherThan(0U, counts) * kLeastPixelsPerDot > counts.pixels.size()) return picture;
  const Box all = {0, 0, frame.width - 1, frame.height - 1};
  for (int y = 0; y < frame.height; ++y) {
    for (int x = 0; x < frame.width; ++x) {
      if (counts.At(x, y) == 0) continue;
      const Box around = Box{x - 1, y - 1, x + 1, y + 1}.Within(all);
      for (int row = around.top; row <= around.bottom; ++row) {
        std::fill_n(&picture.image.At(around.left, row), around.right - around.left + 1,
                    dot(counts.At(x, y)));
      }
    }
  }
  return picture;
}

Picture PaintClip(const Frame& frame) {
  const auto color_of = [](int bits) {
    if ((bits & fate_bit::kDropped) != 0) return kVermilion;
    return (bits & fate_bit::kCut) != 0 ? kYellow : kSkyBlue;
  };
  const auto paint = [&](uint8_t bits) {
    const int outlines = bits >> fate_bit::kOutlineShift;
    const int areas = bits & fate_bit::kAll;
    if (areas == 0) return outlines != 0 ? color_of(outlines) : kClear;
    // An outline shows unless it is under the area of a later fate.
    return outlines * 2 > areas ? color_of(outlines) : Shaded(color_of(areas));
  };
  const GeometryStats& stats = frame.stats;
  const uint64_t dropped = stats.clipped + stats.non_finite;
  return {MapPixels(frame.clip, paint),
          WithCommas(stats.triangles) + " triangles come in",
          {CountedKey(kSkyBlue, "whole", stats.triangles - dropped - stats.cut),
           CountedKey(kYellow, "cut", stats.cut), CountedKey(kVermilion, "dropped", dropped)}};
}

Picture PaintCull(const Frame& frame) {
  const auto paint = [&](int x, int y) {
    const uint8_t bits = frame.cull.At(x, y);
    const int outlines = bits >> fate_bit::kOutlineShift;
    const bool kept = (bits & fate_bit::kKept) != 0;
    const bool faced_away = (bits & fate_bit::kFacedAway) != 0;
    if ((bits & fate_bit::kNoSample) != 0) return kYellow;
    if ((outlines & fate_bit::kKept) != 0) return kSkyBlue;
    if (outlines != 0) return kept ? Mix(kVermilion, kInk, 60) : kVermilion;
    if (kept && faced_away) return Shaded((x + y) % 8 < 2 ? kVermilion : kSkyBlue);
    return kept ? Shaded(kSkyBlue) : faced_away ? Shaded(kVermilion) : kClear;
  };
  const GeometryStats& stats = frame.stats;
  return {
      MakeImage(frame.width, frame.height, paint),
      "striped where both kinds overlap",
      {CountedKey(kSkyBlue, "kept", stats.kept), CountedKey(kVermilion, "faced away", stats.culled),
       CountedKey(kYellow, "no sample", stats.no_sample)}};
}

Picture PaintWireframe(const Frame& frame) {
  return {MapPixels(frame.wireframe, [](uint8_t on_edge) { return on_edge ? kSkyBlue : kClear; }),
          fmt::format("the edges of {} kept triangles", WithCommas(frame.stats.kept))};
}

Picture PaintBins(const Frame& frame) {
  const uint32_t most = std::ranges::max(frame.bins.pixels);
  const int side = 1 << frame.tile_bits;
  const auto paint = [&](int x, int y) {
    const uint32_t count = frame.bins.At(x >> frame.tile_bits, y >> frame.tile_bits);
    const bool on_grid = x % side == 0 || y % side == 0;
    if (count == 0) return on_grid ? kSlate : kClear;
    return Mix(RampOfCount(count, most, 0), kInk, on_grid ? 160 : 0);
  };
  return {MakeImage(frame.width, frame.height, paint),
          fmt::format("{} entries in {} tiles of {} x {}", WithCommas(Sum(frame.bins)),
                      WithCommas(CountOtherThan(0U, frame.bins)), side, side),
          {},
          "1",
          WithCommas(std::max(most, 1U)) + " in a tile"};
}

Picture PaintBlocks(const Frame& frame) {
  std::array<uint64_t, 4> totals{};
  for (const BlockTally& block : frame.blocks.pixels) {
    totals[0] += block.accepted;
    totals[1] += block.tested;
    totals[2] += block.rejected;
    totals[3] += block.hidden;
  }
  // A block shows the most work that any triangle did in it.
  const auto paint = [&](int x, int y) {
    const BlockTally& block = frame.blocks.At(x >> frame.block_bits, y >> frame.block_bits);
    if (block.tested != 0) return kOrange;
    if (block.accepted != 0) return kBlue;
    return block.rejected + block.hidden != 0 ? kSlate : kClear;
  };
  return {MakeImage(frame.width, frame.height, paint),
          fmt::format("{0} x {0} pixels; {1} rejected by depth", 1 << frame.block_bits,
                      WithCommas(totals[3])),
          {CountedKey(kBlue, "accepted", totals[0]), CountedKey(kOrange, "tested", totals[1]),
           CountedKey(kSlate, "rejected", totals[2] + totals[3])}};
}

Picture PaintOverdraw(const Frame& frame) {
  // A fixed scale, so that two pictures can be compared.
  constexpr std::array kPlaces = {0.12F, 0.38F, 0.56F, 0.72F, 0.86F, 1.0F};
  const auto paint = [&](uint32_t count) {
    return count == 0 ? kClear : Ramp(kPlaces[std::min<size_t>(count, kPlaces.size()) - 1]);
  };
  const auto covered =
      static_cast<double>(std::max<uint64_t>(CountOtherThan(0U, frame.overdraw), 1));
  Picture picture{MapPixels(frame.overdraw, paint),
                  fmt::format("{:.2f} per covered pixel, {} at most",
                              static_cast<double>(Sum(frame.overdraw)) / covered,
                              WithCommas(std::ranges::max(frame.overdraw.pixels)))};
  for (uint32_t count = 1; count <= kPlaces.size(); ++count) {
    picture.keys.push_back({paint(count), std::to_string(count)});
  }
  picture.keys.back().label += "+";
  return picture;
}

Picture PaintZbuffer(const Frame& frame) {
  Picture picture = PaintNearToFar(frame.zbuffer, kFarDepth, 1);
  picture.summary = "what the depth test compares";
  return picture;
}

}  // namespace rasterd
