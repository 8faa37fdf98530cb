#include "core/raster/geometry.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/work_limits.h"
#include "core/raster/assemble.h"
#include "core/raster/thinning.h"
#include "core/raster/transform.h"

namespace rasterd {
namespace {

// Work goes in batches of about this much, so that a million instances or a huge mesh need no more
// transformed vertices at once than a small scene does.
constexpr uint64_t kBatchVertices = 1 << 19;
constexpr uint64_t kBatchPrimitives = 1 << 19;
// Up to this many binned primitives, or one for two samples, hidden ones are not worth seeking.
constexpr size_t kFewPrimitives = 1 << 20;
constexpr size_t kTransformGrain = 4096;
constexpr size_t kLeastChunk = 1024;
constexpr size_t kChunksPerWorker = 16;

// Vertices or primitives, numbered through the whole draw list.
struct Range {
  uint64_t begin, end;

  [[nodiscard]] uint64_t Size() const { return end - begin; }
  [[nodiscard]] size_t Parts(size_t grain) const { return (Size() + grain - 1) / grain; }
  [[nodiscard]] Range Part(size_t part, size_t grain) const {
    return {begin + part * grain, std::min(end, begin + (part + 1) * grain)};
  }
};

class Batches {
 public:
  Batches(const DrawList& list, const Viewport& viewport, const GeometryOptions& options,
          Buffer<ScreenVertex>& vertices, Bins& bins)
      : list_(list),
        viewport_(viewport),
        options_(options),
        vertices_(vertices),
        bins_(bins),
        thin_at_(std::max(kFewPrimitives, size_t{1} * viewport.width * viewport.height *
                                              viewport.layout->count / 2)) {}

  void DrawAll() {
    for (size_t first = 0; first < list_.items.size();) {
      const Draw& from = list_.draws[first];
      const size_t end = std::min(list_.ItemOfVertex(from.first_vertex + kBatchVertices),
                                  list_.ItemOfPrimitive(from.first_primitive + kBatchPrimitives));
      if (end == first) {
        DrawHugeItem(first++);
        continue;
      }
      Transform({from.first_vertex, list_.draws[end].first_vertex});
      Bin({from.first_primitive, list_.draws[end].first_primitive});
      first = end;
    }
  }

 private:
  // Each batch transforms only the vertices that it uses, as long as those lie close together.
  void DrawHugeItem(size_t item) {
    const Range all_vertices = {list_.draws[item].first_vertex, list_.draws[item + 1].first_vertex};
    const Range primitives = {list_.draws[item].first_primitive,
                              list_.draws[item + 1].first_primitive};
    bool all_transformed = false;
    for (size_t part = 0; part < primitives.Parts(kBatchPrimitives); ++part) {
      const Range batch = primitives.Part(part, kBatchPrimitives);
      if (!all_transformed) {
        const bool few = all_vertices.Size() <= 4 * kBatchVertices;
        const Range used = few || options_.on_vertices ? all_vertices : VerticesUsedBy(item, batch);
        all_transformed = used.Size() > 4 * kBatchVertices || used.Size() == all_vertices.Size();
        Transform(all_transformed ? all_vertices : used);
      }
      Bin(batch);
    }
  }

  [[nodiscard]] Range VerticesUsedBy(size_t item, Range primitives) const {
    const Mesh& mesh = *list_.items[item].mesh;
    const Draw& draw = list_.draws[item];
    const auto stride = static_cast<size_t>(mesh.topology);
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    for (const uint32_t index : std::span(mesh.indices)
                                    .subspan((primitives.begin - draw.first_primitive) * stride,
                                             primitives.Size() * stride)) {
      least = std::min(least, index);
      most = std::max(most, index);
    }
    return {draw.first_vertex + least / kVertexGroup * kVertexGroup,
            draw.first_vertex + (most / kVertexGroup + 1) * kVertexGroup};
  }

  // Where the item's first vertex is, or would be.
  [[nodiscard]] ScreenVertex* VerticesOf(size_t item) const {
    return vertices_.data() +
           static_cast<int64_t>(list_.draws[item].first_vertex - transformed_.begin);
  }

  void Transform(Range range) {
    static_assert(kTransformGrain % kVertexGroup == 0);
    transformed_ = range;
    vertices_.clear();
    vertices_.resize(range.Size());
    ParallelForWorkers(range.Parts(kTransformGrain), [&](size_t part, size_t /*worker*/) {
      TransformPart(range.Part(part, kTransformGrain));
    });
  }

  void TransformPart(Range range) const {
    for (size_t item = list_.ItemOfVertex(range.begin); list_.draws[item].first_vertex < range.end;
         ++item) {
      const uint64_t first = list_.draws[item].first_vertex;
      const std::span<const Vec3f> all = list_.items[item].mesh->positions;
      const size_t from = std::max(range.begin, first) - first;
      const auto positions =
          all.subspan(from, std::min<size_t>(all.size(), range.end - first) - from);
      ScreenVertex* out = VerticesOf(item) + from;
      TransformVertices(viewport_, viewport_.ToClip(list_.items[item].transform), positions, out);
      if (options_.on_vertices) options_.on_vertices({out, positions.size()});
    }
  }

  // Thinning takes time and changes no output, so it comes sooner only where memory is short.
  [[nodiscard]] bool IsTimeToThin() const {
    const size_t count = bins_.PrimitiveCount();
    if (count > std::max(thin_at_, 2 * left_by_thinning_)) return true;
    if (count <= std::max<size_t>(kBatchPrimitives, left_by_thinning_ / 4 * 5)) return false;
    const MemoryAccount* memory = CurrentLimits().memory;
    return memory != nullptr && count * sizeof(Primitive) > memory->Room();
  }

  void Bin(Range range) {
    if (!options_.keep_hidden && IsTimeToThin()) {
      DropHiddenPrimitives(viewport_, options_.pixel_centres, bins_);
      left_by_thinning_ = std::max(left_by_thinning_, bins_.PrimitiveCount());
    }
    const size_t grain =
        std::max(range.Size() / (kChunksPerWorker * WorkerCount()) + 1, kLeastChunk);
    const auto chunks = bins_.AddChunks(range.Parts(grain));
    ParallelForWorkers(chunks.size(), [&](size_t part, size_t /*worker*/) {
      FillChunk(range.Part(part, grain), *chunks[part]);
    });
  }

  void FillChunk(Range range, Chunk& chunk) const {
    for (size_t item = list_.ItemOfPrimitive(range.begin);
         list_.draws[item].first_primitive < range.end; ++item) {
      const uint64_t first = list_.draws[item].first_primitive;
      const uint64_t end = std::min<uint64_t>(range.end, list_.draws[item + 1].first_primitive);
      Assemble(list_, viewport_, options_,
               {item, VerticesOf(item), std::max(range.begin, first) - first, end - first}, chunk);
    }
  }

  const DrawList& list_;
  const Viewport& viewport_;
  const GeometryOptions& options_;
  Buffer<ScreenVertex>& vertices_;
  Bins& bins_;
  Range transformed_{};
  const size_t thin_at_;
  size_t left_by_thinning_ = 0;
};

}  // namespace

const Bins& Geometry::Run(const DrawList& list, const Viewport& viewport,
                          const GeometryOptions& options) {
  bins_.Clear(options.most_entries, options.most_tile_by_tile);
  Batches(list, viewport, options, vertices_, bins_).DrawAll();
  bins_.SortIntoTiles(viewport);
  return bins_;
}

}  // namespace rasterd
