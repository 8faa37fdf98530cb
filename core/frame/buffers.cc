#include "core/frame/buffers.h"

#include <fmt/core.h>

#include <cstdlib>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/raster/tile_pixels.h"
#include "core/raster/viewport.h"

namespace rasterd {
namespace {

void SetSizes(const Viewport& viewport, Buffers& buffers) {
  buffers.width = viewport.width;
  buffers.height = viewport.height;
  buffers.tile_bits = viewport.tile_bits;
  buffers.block_bits = viewport.layout->block_bits;
}

Box AllCells(Cell cell, const Buffers& buffers) {
  return Box{0, 0, buffers.width - 1, buffers.height - 1}.Shifted(CellBits(cell, buffers));
}

uint64_t BytesOf(Channels channels, const Buffers& sizes) {
  uint64_t bytes = 0;
  ForEachBuffer(channels, [&](const auto& row) {
    const Box cells = AllCells(row.cell, sizes);
    bytes += sizeof(row.empty) * cells.Width() * cells.Height();
  });
  return bytes;
}

void CheckStageMemory(Channels channels, const Buffers& sizes) {
  constexpr uint64_t kMostMebibytes = 4096;
  const uint64_t mebibytes = BytesOf(channels & ~ChannelsOf(BufferKind::kResult), sizes) >> 20;
  if (mebibytes <= kMostMebibytes) return;
  throw Error(ErrorKind::kTooLarge, "outputs_too_large",
              fmt::format("At {}x{}, these stage buffers need {} MiB, and the limit is {} MiB. Ask "
                          "for fewer at once, or for a smaller size.",
                          sizes.width, sizes.height, mebibytes, kMostMebibytes));
}

}  // namespace

std::string_view NameOf(Channel channel) {
  std::string_view name;
  ForEachBuffer(Only(channel), [&](const auto& row) { name = row.name; });
  return name;
}

Image<Rgba8>& ColorsOf(Channel channel, Buffers& buffers) {
  Image<Rgba8>* colors = nullptr;
  ForEachBuffer(Only(channel), [&]<class T>(const BufferRow<T>& row) {
    if constexpr (std::is_same_v<T, Rgba8>) colors = &(buffers.*row.image);
  });
  if (colors == nullptr) std::abort();
  return *colors;
}

Channels ChannelsOf(BufferKind kind) {
  Channels channels;
  ForEachBuffer(Channels().set(), [&](const auto& row) {
    if (row.kind == kind) channels |= Only(row.channel);
  });
  return channels;
}

uint64_t BytesOfBuffers(Channels channels, int width, int height) {
  Buffers sizes;
  SetSizes(Viewport({width, height}, {.antialias = Antialias::kMsaa4}), sizes);
  return BytesOf(channels, sizes);
}

void ResizeBuffers(Channels channels, const Viewport& viewport, Buffers& buffers) {
  SetSizes(viewport, buffers);
  CheckStageMemory(channels, buffers);
  ForEachBuffer(~channels, [&](const auto& row) { buffers.*row.image = {}; });
  ForEachBuffer(channels, [&](const auto& row) {
    const Box cells = AllCells(row.cell, buffers);
    (buffers.*row.image).Resize(cells.Width(), cells.Height());
  });
  const Channels marked = channels & ChannelsOf(BufferKind::kStageMarks);
  if (marked.none()) return;
  ParallelRanges(buffers.height, 128, [&](size_t top, size_t end) {
    ClearBuffers(marked, {0, static_cast<int>(top), buffers.width - 1, static_cast<int>(end) - 1},
                 buffers);
  });
}

void ClearBuffers(Channels channels, const Box& pixels, Buffers& buffers) {
  ForEachBuffer(channels, [&](const auto& row) {
    FillBox(pixels.Shifted(CellBits(row.cell, buffers)), row.empty, buffers.*row.image);
  });
}

}  // namespace rasterd
