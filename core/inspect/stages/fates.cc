#include "core/inspect/stages/fates.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <memory>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/frame/passes/passes.h"
#include "core/inspect/pictures/painting.h"
#include "core/inspect/stages/edges.h"
#include "core/inspect/stages/stages.h"
#include "core/raster/stop_points.h"
#include "core/raster/tile_pixels.h"

namespace rasterd {
namespace {

// Below this many pixels of area, outlines would hide what they enclose.
constexpr float kLeastOutlinedArea = 32;

uint8_t ClipBit(const Primitive& primitive) {
  if (primitive.tags.fate == Fate::kClipped) return fate_bit::kDropped;
  return WasClipped(primitive) ? fate_bit::kCut : fate_bit::kWhole;
}

// Zero for a triangle that never reached the stage.
uint8_t CullBit(const Primitive& primitive) {
  const Primitive::Tags tags = primitive.tags;
  if (tags.fate == Fate::kClipped) return 0;
  if (tags.fate == Fate::kNoSample) return fate_bit::kNoSample;
  return tags.fate == Fate::kCulled ? fate_bit::kFacedAway : fate_bit::kKept;
}

// The low eight bits of `bits`, each as the lowest bit of one byte.
uint64_t SpreadToBytes(uint32_t bits) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  const uint64_t own_bit = (bits & 0xFF) * kOnes & 0x8040201008040201;
  return (own_bit + 0x7F * kOnes) >> 7 & kOnes;
}

template <uint8_t (*kBitOf)(const Primitive&)>
class FateRecorder {
 public:
  FateRecorder(const Viewport& viewport, const Bins& bins) : viewport_(viewport), bins_(bins) {}

  void Record(int tile_index, Image<uint8_t>& image) {
    tile_.Load(viewport_, bins_, tile_index);
    bins_.Collect(List::kDropped, tile_index, tile_.primitives);
    if (tile_.primitives.size() == 1) return;
    tile_.layout = &LayoutOf(Antialias::kNone);
    pixels_.fill(0);
    covering_.clear();
    const auto mark = [&](int x, int y, uint8_t bits) {
      pixels_[tile_.layout->PixelAt(x - tile_.pixels.left, y - tile_.pixels.top)] |= bits;
    };
    const auto all = std::span(tile_.primitives).subspan(1);
    for (size_t i = 0; i < all.size(); ++i) {
      ThrowIfStoppedAt(i);
      __builtin_prefetch(all[std::min(i + 16, all.size() - 1)]);
      const Primitive& primitive = *all[i];
      const uint8_t bit = kBitOf(primitive);
      if (bit == 0) continue;
      if (primitive.tags.fate == Fate::kNoSample) {
        if (kBitOf != CullBit) continue;
        const Box pixel = PixelOfSpeck(viewport_, primitive);
        if (!pixel.Within(tile_.pixels).IsEmpty()) mark(pixel.left, pixel.top, bit);
        continue;
      }
      covering_.push_back(&primitive);
      if (std::abs(primitive.area) < 2 * kLeastOutlinedArea * kSubpixels * kSubpixels) continue;
      ForEachEdgePixel(primitive, tile_.pixels, [&](const Line::Pixel& pixel) {
        mark(pixel.x, pixel.y, bit << fate_bit::kOutlineShift);
      });
    }
    FindCoverage(tile_, tile_.pixels, covering_, [&](std::span<const CoveredBlock> blocks) {
      for (const CoveredBlock& block : blocks) {
        const uint8_t bit = kBitOf(*covering_[block.primitive]);
        std::array<uint64_t, 2> halves;
        uint8_t* pixels = &pixels_[block.block * kBlockSamples];
        std::memcpy(halves.data(), pixels, sizeof halves);
        halves[0] |= SpreadToBytes(block.samples) * bit;
        halves[1] |= SpreadToBytes(block.samples >> 8) * bit;
        std::memcpy(pixels, halves.data(), sizeof halves);
      }
    });
    CopyToImage(tile_, pixels_.data(), image);
  }

 private:
  Tile tile_;
  TilePixels<uint8_t> pixels_;
  Buffer<const Primitive*> covering_;
  const Viewport& viewport_;
  const Bins& bins_;
};

// Not a pass on_tiles, which would skip the tiles that hold only dropped triangles.
template <uint8_t (*kBitOf)(const Primitive&)>
void Record(const Viewport& viewport, const Bins& bins, Image<uint8_t>& image) {
  std::vector<std::unique_ptr<FateRecorder<kBitOf>>> recorders(WorkerCount());
  ParallelForWorkers(viewport.tile_rows, [&](size_t row, size_t worker) {
    if (!recorders[worker])
      recorders[worker] = std::make_unique<FateRecorder<kBitOf>>(viewport, bins);
    for (int column = 0; column < viewport.tile_columns; ++column) {
      ThrowIfStopped();
      recorders[worker]->Record(static_cast<int>(row) * viewport.tile_columns + column, image);
    }
  });
}

template <uint8_t (*kBitOf)(const Primitive&)>
Pass FatePass(Channel channel, Image<uint8_t> Buffers::*image) {
  return {.stage = "tiles",
          .reads = StageReads({ResourceOf<BinsWithDropped>()}),
          .writes = {channel},
          .run = [image](Drawing& drawing) {
            Record<kBitOf>(drawing.viewport, drawing.values.Get<Bins>(), drawing.frame.*image);
          }};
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

}  // namespace

Box PixelOfSpeck(const Viewport& viewport, const Primitive& triangle) {
  const auto& [a, b, c] = triangle.corners;
  const Box listed = viewport.layout->PixelsIn(BoxOf(triangle.corners));
  const auto along = [](int32_t sum, int32_t low, int32_t high, int size) {
    return std::clamp(std::max(std::min(sum / 3 >> kSubpixelBits, high), low), 0, size - 1);
  };
  const int x = along(a.X() + b.X() + c.X(), listed.left, listed.right, viewport.width);
  const int y = along(a.y + b.y + c.y, listed.top, listed.bottom, viewport.height);
  return {x, y, x, y};
}

Pass ClipPass() { return FatePass<ClipBit>(Channel::kClip, &Frame::clip); }

Pass CullPass() { return FatePass<CullBit>(Channel::kCull, &Frame::cull); }

Picture PaintClip(const Frame& frame) {
  const Image<uint8_t>& fates = frame.clip;
  const auto paint = [&](int x, int y) {
    return ColorOfFates(fates.At(x, y), {kSkyBlue, kYellow, kVermilion}, x, y);
  };
  const GeometryStats& stats = frame.stats;
  const uint64_t dropped = stats.clipped + stats.non_finite;
  return {MakeImage(frame.width, frame.height, paint),
          WithCommas(stats.triangles) + " triangles come in",
          {CountedKey(kSkyBlue, "whole", stats.triangles - dropped - stats.cut),
           CountedKey(kYellow, "cut", stats.cut), CountedKey(kVermilion, "dropped", dropped)}};
}

Picture PaintCull(const Frame& frame) {
  const Image<uint8_t>& fates = frame.cull;
  const auto paint = [&](int x, int y) {
    const uint8_t bits = fates.At(x, y);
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

}  // namespace rasterd
