#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/output/pictures/painting.h"
#include "core/raster/tile_pixels.h"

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

Box Around(const Image<uint32_t>& image, int x, int y, int reach) {
  return Box{x - reach, y - reach, x + reach, y + reach}.Within(
      {0, 0, image.width - 1, image.height - 1});
}

// Whether no other pixel near this one has a count.
bool IsAlone(const Image<uint32_t>& counts, int x, int y) {
  const Box near = Around(counts, x, y, 6);
  for (int row = near.top; row <= near.bottom; ++row) {
    for (int column = near.left; column <= near.right; ++column) {
      if (counts.At(column, row) != 0 && (column != x || row != y)) return false;
    }
  }
  return true;
}

// Outlines are bright and areas dim. Where two fates overlap, the later one stripes the earlier.
Rgba8 ColorOfFates(uint8_t bits, const std::array<Rgba8, 3>& colors, int x, int y) {
  const auto first = [&](unsigned fates) { return colors[std::countr_zero(fates)]; };
  const auto last = [&](unsigned fates) { return colors[std::bit_width(fates) - 1]; };
  const unsigned outlines = bits >> fate_bit::kOutlineShift;
  const unsigned areas = bits & fate_bit::kAll;
  if (outlines != 0) return first(outlines);
  if (areas == 0) return kClear;
  if (!std::has_single_bit(areas) && (x + y) % 10 < 3) return Mix(last(areas), kInk, 70);
  return Mix(first(areas), kInk, 130);
}

LegendKey CountedKey(Rgba8 color, std::string_view name, uint64_t count) {
  return {color, fmt::format("{} {}", name, WithCommas(count))};
}

}  // namespace

Picture PaintVertices(const Frame& frame) {
  const Image<uint32_t>& counts = frame.vertices;
  const uint32_t most = std::ranges::max(counts.pixels);
  const auto dot = [&](uint32_t count) { return RampOfCount(count, most, 0.62F); };
  Picture picture{MapPixels(counts, [&](uint32_t count) { return count ? dot(count) : kClear; }),
                  WithCommas(Sum(counts)) + " land in the image",
                  {},
                  "",
                  ""};
  picture.is_dots = true;
  picture.keys = {{dot(1), "one in the pixel"}};
  if (most > 1) picture.keys.push_back({dot(most), WithCommas(most)});
  // A lone pixel is hard to see, so it gets a larger dot.
  for (int y = 0; y < frame.height; ++y) {
    for (int x = 0; x < frame.width; ++x) {
      if (counts.At(x, y) == 0 || !IsAlone(counts, x, y)) continue;
      FillBox(Around(counts, x, y, 1), dot(counts.At(x, y)), picture.image);
    }
  }
  return picture;
}

Picture PaintClip(const Frame& frame) {
  const auto paint = [&](int x, int y) {
    return ColorOfFates(frame.clip.At(x, y), {kSkyBlue, kYellow, kVermilion}, x, y);
  };
  const GeometryStats& stats = frame.stats;
  const uint64_t dropped = stats.clipped + stats.non_finite;
  return {MakeImage(frame.width, frame.height, paint),
          WithCommas(stats.triangles) + " triangles come in",
          {CountedKey(kSkyBlue, "whole", stats.triangles - dropped - stats.cut),
           CountedKey(kYellow, "cut", stats.cut), CountedKey(kVermilion, "dropped", dropped)}};
}

Picture PaintCull(const Frame& frame) {
  const auto paint = [&](int x, int y) {
    const uint8_t bits = frame.cull.At(x, y);
    if ((bits & fate_bit::kNoSample) != 0) return kYellow;
    return ColorOfFates(bits, {kSkyBlue, kVermilion, kYellow}, x, y);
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
