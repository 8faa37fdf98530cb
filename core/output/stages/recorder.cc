#include "core/output/stages/recorder.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/output/data_buffers.h"
#include "core/output/stages/edges.h"
#include "core/output/stages/fates.h"
#include "core/output/stages/surface_values.h"
#include "core/raster/tile_pixels.h"

namespace rasterd {
namespace {

// How a stage image is filled.
enum class Fill {
  kByMarks,  // cleared first, since a mark may fall on any pixel
  kByTile,
};

struct Storage {
  Channel channel;
  Fill fill;
  int cell_bits = 0;  // a value stands for a square of 1 << cell_bits pixels
};

// Calls visit(storage, image, the value of an empty pixel).
template <class Visit>
void ForEachStageImage(Frame& frame, const Visit& visit) {
  visit({Channel::kVertices, Fill::kByMarks}, frame.vertices, 0U);
  visit({Channel::kClip, Fill::kByMarks}, frame.clip, uint8_t{0});
  visit({Channel::kCull, Fill::kByMarks}, frame.cull, uint8_t{0});
  visit({Channel::kWireframe, Fill::kByMarks}, frame.wireframe, uint8_t{0});
  visit({Channel::kBins, Fill::kByTile, frame.tile_bits}, frame.bins, 0U);
  visit({Channel::kBlocks, Fill::kByTile, frame.block_bits}, frame.blocks, BlockTally{});
  visit({Channel::kOverdraw, Fill::kByTile}, frame.overdraw, 0U);
  visit({Channel::kZbuffer, Fill::kByTile}, frame.zbuffer, kFarDepth);
  visit({Channel::kBarycentric, Fill::kByTile}, frame.barycentric, Vec3f{});
  visit({Channel::kUv, Fill::kByTile}, frame.uv, Vec2f{});
  visit({Channel::kMip, Fill::kByTile}, frame.mip, kNoMipLevel);
  visit({Channel::kAlbedo, Fill::kByTile}, frame.albedo, Vec3f{});
}

void CheckMemory(Channels channels, Frame& frame) {
  constexpr uint64_t kMostMebibytes = 4096;
  uint64_t bytes = 0;
  ForEachStageImage(frame, [&](const Storage& storage, auto& /*image*/, auto empty) {
    if (!Has(channels, storage.channel)) return;
    bytes += sizeof(empty) * frame.width * frame.height >> 2 * storage.cell_bits;
  });
  if (bytes >> 20 <= kMostMebibytes) return;
  throw Error(ErrorKind::kTooLarge, "outputs_too_large",
              fmt::format("At {}x{}, these stage buffers need {} MiB, and the limit is {} MiB. Ask "
                          "for fewer at once, or for a smaller size.",
                          frame.width, frame.height, bytes >> 20, kMostMebibytes));
}

void CountVertices(std::span<const ScreenVertex> vertices, Image<uint32_t>& counts) {
  const Box pixels = {0, 0, counts.width - 1, counts.height - 1};
  for (const ScreenVertex& vertex : vertices) {
    const int x = vertex.X() >> kSubpixelBits;
    const int y = vertex.y >> kSubpixelBits;
    if (vertex.Has(ScreenVertex::kNeedsClip) || !pixels.Contains(x, y)) continue;
    std::atomic_ref(counts.At(x, y)).fetch_add(1, std::memory_order_relaxed);
  }
}

// At the samples of the colour image.
void RecordBlocks(Tile& tile, Image<BlockTally>& image) {
  BlockCounts counts{};
  DrawOpaque(tile, &counts);
  const Box blocks = tile.pixels.Shifted(tile.layout->block_bits);
  for (int y = blocks.top; y <= blocks.bottom; ++y) {
    BlockTally* row = image.Row(y);
    for (int x = blocks.left, i = (y - blocks.top) * kTileBlockSide; x <= blocks.right; ++x, ++i) {
      row[x] = std::bit_cast<BlockTally>(
          std::array{counts.accepted[i], counts.tested[i], counts.rejected[i], counts.hidden[i]});
    }
  }
}

void RecordOverdraw(Tile& tile, Image<uint32_t>& image) {
  tile.layout = &LayoutOf(Antialias::kNone);
  TilePixels<int32_t> counts;
  std::fill_n(counts.begin(), (tile.Blocks().bottom + 1) * kTileBlockSide * kBlockSamples, 0);
  CountCoverage(tile, std::span(tile.primitives).subspan(1), counts);
  CopyToImage(tile, reinterpret_cast<const uint32_t*>(counts.data()), image);
}

void RecordTile(const ShadeFrame& pass, TileWorker& worker, Frame& frame) {
  Tile& tile = worker.tile;
  if (!frame.wireframe.IsEmpty()) MarkEdges(tile, frame.wireframe);
  if (!frame.bins.IsEmpty()) frame.bins.pixels[tile.index] = tile.primitives.size() - 1;
  if (!frame.blocks.IsEmpty()) RecordBlocks(tile, frame.blocks);
  if (!frame.overdraw.IsEmpty()) RecordOverdraw(tile, frame.overdraw);
  if (frame.zbuffer.IsEmpty() && !WantsSurfaceValues(frame)) return;
  DrawCentres(pass, false, worker);
  if (!frame.zbuffer.IsEmpty()) CopyToImage(tile, tile.depths.data(), frame.zbuffer);
  if (WantsSurfaceValues(frame)) RecordSurfaceValues(pass, worker, frame);
}

}  // namespace

GeometryOptions PrepareStages(Channels channels, const Viewport& viewport, Frame& frame) {
  frame.tile_bits = viewport.tile_bits;
  frame.block_bits = viewport.layout->block_bits;
  CheckMemory(channels, frame);
  GeometryOptions options;
  ForEachStageImage(frame, [&](const Storage& storage, auto& image, auto empty) {
    if (!Has(channels, storage.channel)) {
      image = {};
      return;
    }
    // For every stage alike, so that none depends on which others are asked for.
    options.pixel_centres = true;
    options.keep_hidden = true;
    const Box cells = viewport.Pixels().Shifted(storage.cell_bits);
    image.Resize(cells.right + 1, cells.bottom + 1);
    if (storage.fill != Fill::kByMarks) return;
    ParallelRanges(image.height, 128, [&](size_t top, size_t end) {
      FillBox({0, static_cast<int>(top), cells.right, static_cast<int>(end) - 1}, empty, image);
    });
  });
  options.keep_dropped = Has(channels, Channel::kClip) || Has(channels, Channel::kCull);
  if (Has(channels, Channel::kVertices)) {
    options.on_vertices = [&frame](std::span<const ScreenVertex> vertices) {
      CountVertices(vertices, frame.vertices);
    };
  }
  return options;
}

bool RecordStages(const ShadeFrame& pass, const Bins& bins, TilePass& tiles, Frame& frame) {
  bool wanted = false;
  ForEachStageImage(frame, [&](const Storage& /*storage*/, auto& image, auto /*empty*/) {
    wanted |= !image.IsEmpty();
  });
  if (!wanted) return false;
  if (!frame.clip.IsEmpty() || !frame.cull.IsEmpty()) RecordFates(pass, bins, frame);

  std::atomic<bool> any = false;
  const auto draw = [&](TileWorker& worker) {
    if (!any) any = true;
    RecordTile(pass, worker, frame);
  };
  tiles.Run(pass.viewport, bins, pass.stop, draw, [&](const Box& pixels) {
    ForEachStageImage(frame, [&](const Storage& storage, auto& image, auto empty) {
      if (storage.fill != Fill::kByTile || image.IsEmpty()) return;
      FillBox(pixels.Shifted(storage.cell_bits), empty, image);
    });
  });
  return any;
}

}  // namespace rasterd
