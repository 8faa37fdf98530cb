#include "core/raster/geometry.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/raster/assemble.h"
#include "core/raster/transform.h"

namespace rasterd {
namespace {

// Items are drawn in batches of about this many vertices, so that a million instances need no more
// transformed vertices at once than a few do.
constexpr uint64_t kBatchVertices = 1 << 19;
constexpr size_t kTransformGrain = 4096;
constexpr size_t kLeastChunk = 1024;
constexpr size_t kLargestChunk = 1 << 16;
constexpr size_t kChunksPerWorker = 16;

// Consecutive items whose vertices are transformed together.
struct Batch {
  const DrawList& list;
  const Viewport& viewport;
  const GeometryOptions& options;
  const Draw& first;
  const Draw& end;
  ScreenVertex* vertices;

  [[nodiscard]] ScreenVertex* VerticesOf(size_t item) const {
    return vertices + (list.draws[item].first_vertex - first.first_vertex);
  }
};

void Transform(const Batch& batch, uint64_t begin, uint64_t end) {
  const DrawList& list = batch.list;
  for (size_t item = list.ItemOfVertex(begin); list.draws[item].first_vertex < end; ++item) {
    const uint64_t first = list.draws[item].first_vertex;
    const std::span<const Vec3f> all = list.items[item].mesh->positions;
    const size_t from = std::max(begin, first) - first;
    const auto positions = all.subspan(from, std::min<size_t>(all.size(), end - first) - from);
    ScreenVertex* out = batch.VerticesOf(item) + from;
    TransformVertices(batch.viewport, batch.viewport.ToClip(list.items[item].transform), positions,
                      out);
    if (batch.options.on_vertices) batch.options.on_vertices({out, positions.size()});
  }
}

void FillChunk(const Batch& batch, uint64_t begin, uint64_t end, Chunk& chunk) {
  const DrawList& list = batch.list;
  for (size_t item = list.ItemOfPrimitive(begin); list.draws[item].first_primitive < end; ++item) {
    const uint64_t first = list.draws[item].first_primitive;
    const uint64_t last = std::min<uint64_t>(end, list.draws[item + 1].first_primitive);
    Assemble(list, batch.viewport, batch.options,
             {item, batch.VerticesOf(item), std::max(begin, first) - first, last - first}, chunk);
  }
}

size_t PartsOf(size_t count, size_t grain) { return (count + grain - 1) / grain; }

void DrawBatch(const Batch& batch, Bins& bins, const std::stop_token& stop) {
  static_assert(kTransformGrain % kVertexGroup == 0);
  const uint64_t first_vertex = batch.first.first_vertex;
  ParallelForWorkers(PartsOf(batch.end.first_vertex - first_vertex, kTransformGrain),
                     [&](size_t part, size_t /*worker*/) {
                       const uint64_t begin = first_vertex + part * kTransformGrain;
                       Transform(batch, begin,
                                 std::min(begin + kTransformGrain, batch.end.first_vertex));
                     });

  const uint64_t first = batch.first.first_primitive;
  const size_t count = batch.end.first_primitive - first;
  const size_t grain =
      std::clamp(count / (kChunksPerWorker * WorkerCount()) + 1, kLeastChunk, kLargestChunk);
  const auto chunks = bins.AddChunks(PartsOf(count, grain));
  ParallelForWorkers(chunks.size(), [&](size_t part, size_t /*worker*/) {
    ThrowIfStopped(stop);
    FillChunk(batch, first + part * grain, first + std::min(count, (part + 1) * grain),
              *chunks[part]);
  });
}

}  // namespace

const Bins& Geometry::Run(const DrawList& list, const Viewport& viewport,
                          const GeometryOptions& options, const std::stop_token& stop) {
  bins_.Clear(options.most_entries);
  for (size_t first = 0; first < list.items.size();) {
    const uint64_t first_vertex = list.draws[first].first_vertex;
    const size_t end = std::max(first + 1, list.ItemOfVertex(first_vertex + kBatchVertices));
    vertices_.clear();
    vertices_.resize(list.draws[end].first_vertex - first_vertex);
    DrawBatch({list, viewport, options, list.draws[first], list.draws[end], vertices_.data()},
              bins_, stop);
    first = end;
  }
  bins_.SortIntoTiles(viewport.TileCount());
  return bins_;
}

}  // namespace rasterd
