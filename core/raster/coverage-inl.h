// Finds the samples of a tile that each primitive covers, with the edge functions of Pineda, "A
// parallel algorithm for polygon rasterization". Blocks are accepted or rejected by their corners,
// as in Abrash, "Rasterization on Larrabee".
#if defined(RASTERD_COVERAGE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_COVERAGE_INL_H
#undef RASTERD_COVERAGE_INL_H
#else
#define RASTERD_COVERAGE_INL_H
#endif

#include <cmath>

#include "core/raster/large_triangle-inl.h"
#include "core/raster/line.h"
#include "core/raster/shape_table.h"
#include "core/raster/small_triangles-inl.h"
#include "core/raster/stop_points.h"
#include "core/raster/stroke-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

// Calls sink.Take(primitive, sample, covered, depth) for whole blocks, a vector at a time: the
// primitive's place in the list, the first sample, and a mask and a depth for each lane. For any
// one sample, primitives come in the order of the list.
template <class Sink>
class Rasterizer {
 public:
  // `within` is as for FindCoverage.
  Rasterizer(const Tile& tile, const Box& within, Sink sink, BlockCounts* counts)
      : tile_(tile), within_(within), layout_(*tile.layout), sink_(sink), counts_(counts) {
    farthest_.fill(kFarDepth);
  }

  // Hierarchical depth: notes how far away anything can still be seen in each block that one of
  // these triangles covers whole. Done first, so that it does not matter what is drawn when.
  // After Greene, Kass and Miller, "Hierarchical Z-buffer visibility", with one level.
  void AddOccluders(std::span<const Primitive* const> occluders) {
    has_occluders_ = !occluders.empty();
    for (size_t i = 0; i < occluders.size(); ++i) {
      ThrowIfStoppedAt(i);
      const LargeTriangle triangle(tile_, *occluders[i]);
      ForEachBlockRow(layout_, triangle, [&](const BlockRow& row) HWY_ATTR {
        const Floats known = Load(&farthest_[row.first]);
        const FloatMask closer =
            hn::And(ForFloats(hn::And(row.in_box, row.inside)), row.farthest < known);
        Store(hn::IfThenElse(closer, row.farthest, known), &farthest_[row.first]);
      });
    }
  }

  void Draw(std::span<const Primitive* const> primitives) {
    constexpr size_t kBatch = SmallTriangles::kSize;
    for (size_t first = 0; first < primitives.size(); first += kBatch) {
      const auto batch = primitives.subspan(first, std::min(kBatch, primitives.size() - first));
      ThrowIfStoppedAt(first + kBatch - 1);
      SetUpSmallTriangles(tile_, within_, batch, small_);
      const size_t next_end = std::min(primitives.size(), first + 2 * kBatch);
      for (size_t i = first + kBatch; i < next_end; ++i) __builtin_prefetch(primitives[i]);
      DrawBatch(batch, static_cast<int>(first));
    }
  }

 private:
  // Small triangles are listed as pairs of a triangle and a block, and then tested in one loop
  // with no branch in it.
  static constexpr int kPairsAtOnce = 1024;

  void DrawBatch(std::span<const Primitive* const> batch, int first) {
    const bool whole_boxes = small_.mostly_tiny;
    int listed = 0;
    for (size_t i = 0; i < batch.size(); ++i) {
      const BoxShape shape{small_.shapes[i]};
      if (shape.IsOnePart()) [[likely]] {
        listed = whole_boxes ? ListBox(i, shape.bits, listed)
                             : ListTouched(i, small_.first_blocks[i], shape.bits, listed);
      } else if (shape.IsBox()) {
        for (int row = 0; row <= shape.MoreRows(); row += BoxShape::kPartSide) {
          for (int column = 0; column <= shape.MoreColumns(); column += BoxShape::kPartSide) {
            listed = ListTouched(i, small_.first_blocks[i] + row * kTileBlockSide + column,
                                 shape.PartFrom(column, row).bits, listed);
          }
        }
        if (listed >= kPairsAtOnce) TestPairs(first, std::exchange(listed, 0));
      } else if (shape.bits == BoxShape::kNotSmall) {
        // What is listed comes earlier in the drawing order.
        TestPairs(first, std::exchange(listed, 0));
        DrawAlone(*batch[i], first + static_cast<int>(i));
      }
    }
    TestPairs(first, listed);
  }

  // These two list blocks of a box of up to 4x4, and return the new length of the list.
  HWY_INLINE int ListBox(size_t i, uint32_t shape, int listed) {
    const Ints base = Splat(static_cast<int32_t>(i) * kTileBlocks + small_.first_blocks[i]);
    for (int k = 0; k < 16; k += kLanes)
      Store(base + Load(&kShapes.blocks[shape][k]), &pairs_[listed + k]);
    return listed + kShapes.counts[shape];
  }

  HWY_INLINE int ListTouched(size_t i, uint32_t first_block, uint32_t shape, int listed) {
    for (int k = 0; k < 16; k += kLanes) {
      // Reject a block if an edge is negative even at its most inside corner.
      const Ints corners =
          AddPairs(Splat(layout_.packed_blocks[first_block]),
                   hn::ShiftLeftSame(Load(&kShapes.packed_square[k]), layout_.block_bits));
      const auto edge = [&](int e) HWY_ATTR {
        return DotPairs(Splat(small_.edges[e].slopes[i]), corners) +
               Splat(small_.edges[e].most_in_block[i]);
      };
      const Ints outside = Load(&kShapes.outside[shape][k]);
      const Ints blocks = Load(&kShapes.square[k]) + Splat(static_cast<int32_t>(first_block));
      const IntMask touched = NotNegative(edge(0) | edge(1) | edge(2) | outside);
      // Reject it too if an occluder hides all of the triangle there.
      IntMask wanted = touched;
      if (has_occluders_) {
        const Floats farthest = LoadQuads(
            kF, [&](int row) { return &farthest_[first_block + (k / 4 + row) * kTileBlockSide]; });
        wanted = hn::And(touched, ForInts(Splat(small_.nearest[i]) <= farthest));
      }
      if (counts_ != nullptr) [[unlikely]] {
        CountRejected(blocks, NotNegative(outside), touched, wanted);
      }
      StoreChosen(blocks + Splat(static_cast<int32_t>(i) * kTileBlocks), wanted, &pairs_[listed]);
      listed += Count(wanted);
    }
    return listed;
  }

  HWY_NOINLINE void CountRejected(Ints blocks, IntMask in_box, IntMask touched,
                                  IntMask wanted) const {
    std::array<int32_t, kLanes> chosen;
    StoreChosen(blocks, hn::AndNot(touched, in_box), chosen.data());
    CountListed(counts_->rejected, chosen.data(), Count(hn::AndNot(touched, in_box)));
    StoreChosen(blocks, hn::AndNot(wanted, touched), chosen.data());
    CountListed(counts_->hidden, chosen.data(), Count(hn::AndNot(wanted, touched)));
  }

  static void CountListed(BlockCounts::Counts& counts, const int32_t* blocks, int count) {
    for (int i = 0; i < count; ++i) ++counts[blocks[i] % kTileBlocks];
  }

  HWY_NOINLINE void TestPairs(int first, int count) {
    if (counts_ != nullptr) CountListed(counts_->tested, pairs_.data(), count);
    const Sink sink = sink_;
    const int32_t* packed_blocks = layout_.packed_blocks.data();
    const std::array<int32_t, kBlockSamples> samples = layout_.packed_samples;
    for (int k = 0; k < count; ++k) {
      const size_t i = static_cast<uint32_t>(pairs_[k]) / kTileBlocks;
      const size_t block = static_cast<uint32_t>(pairs_[k]) % kTileBlocks;
      const Ints corner = Splat(packed_blocks[block]);
      const Ints slopes0 = Splat(small_.edges[0].slopes[i]);
      const Ints slopes1 = Splat(small_.edges[1].slopes[i]);
      const Ints c0 = Splat(small_.edges[0].c[i]);
      const Ints c1 = Splat(small_.edges[1].c[i]);
      const Ints sum = Splat(small_.edge_sums[i]);
      const Floats per_edge0 = Splat(small_.depth_per_edge[0][i]);
      const Floats per_edge1 = Splat(small_.depth_per_edge[1][i]);
      const Floats base = Splat(small_.depth_base[i]);
#pragma GCC unroll 4
      for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
        // The third edge follows from the sum, and one sign test covers all three.
        const Ints xy = corner | Load(&samples[lane]);
        const Ints e0 = DotPairs(slopes0, xy) + c0;
        const Ints e1 = DotPairs(slopes1, xy) + c1;
        sink.Take(first + static_cast<int>(i), block * kBlockSamples + lane,
                  NotNegative(e0 | e1 | (sum - e0 - e1)),
                  (ToFloats(e0) * per_edge0 + base) + ToFloats(e1) * per_edge1);
      }
    }
  }

  HWY_NOINLINE void DrawAlone(const Primitive& primitive, int place) {
    if (primitive.Shape() == Topology::kTriangles) {
      DrawLargeTriangle(LargeTriangle(tile_, primitive, within_), place);
    } else if (IsStroke(primitive)) {
      DrawStroke(primitive, place);
    } else if (primitive.Shape() == Topology::kLines) {
      const Line line(primitive.corners[0], primitive.corners[1]);
      line.ForEachPixel(within_, [&](const Line::Pixel& pixel) HWY_ATTR {
        FillPixels({pixel.x, pixel.y, pixel.x, pixel.y}, pixel.depth, place);
      });
    } else {
      FillPixels(PixelsOfPoint(primitive).Within(within_), primitive.corners[0].depth, place);
    }
  }

  HWY_NOINLINE void DrawStroke(const Primitive& stroke, int place) const {
    if (stroke.Shape() == Topology::kPoints) {
      DrawDisc(tile_, within_, stroke.corners, place, sink_);
    } else {
      DrawWideLine(tile_, within_, stroke.corners, place, sink_);
    }
  }

  HWY_INLINE void DrawLargeTriangle(const LargeTriangle& triangle, int place) {
    // List the blocks that can show: those wholly inside, and those on an edge.
    std::array<int32_t, kTileBlocks + 16> whole;
    std::array<int32_t, kTileBlocks + 16> partial;
    int whole_count = 0;
    int partial_count = 0;
    ForEachBlockRow(layout_, triangle, [&](const BlockRow& row) HWY_ATTR {
      const IntMask wanted =
          hn::And(row.touched, ForInts(row.nearest <= Load(&farthest_[row.first])));
      const Ints blocks = hn::Iota(kI, 0) + Splat(row.first);
      if (counts_ != nullptr) CountRejected(blocks, row.in_box, row.touched, wanted);
      StoreChosen(blocks, hn::And(wanted, row.inside), &whole[whole_count]);
      whole_count += Count(hn::And(wanted, row.inside));
      StoreChosen(blocks, hn::AndNot(row.inside, wanted), &partial[partial_count]);
      partial_count += Count(hn::AndNot(row.inside, wanted));
    });
    if (counts_ != nullptr) {
      CountListed(counts_->accepted, whole.data(), whole_count);
      CountListed(counts_->tested, partial.data(), partial_count);
    }

    // The first need only their depths.
    const Sink sink = sink_;
    const SampleLayout& layout = layout_;
    const Plane depth = triangle.depth.InLanes();
    for (int k = 0; k < whole_count; ++k) {
      for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
        sink.Take(place, whole[k] * kBlockSamples + lane, hn::FirstN(kI, kLanes),
                  DepthIn(layout, depth, static_cast<uint32_t>(whole[k]), lane));
      }
    }

    // The others step the edges from the tile's first block, and test each sample.
    for (int k = 0; k < partial_count; ++k) {
      const auto block = static_cast<uint32_t>(partial[k]);
      const auto column = static_cast<int32_t>(block % kTileBlockSide);
      const auto row = static_cast<int32_t>(block / kTileBlockSide);
      for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
        const auto edge = [&](int e) HWY_ATTR {
          return Load(&triangle.first_block[e][lane]) +
                 Splat(triangle.edges[e].a * column + triangle.edges[e].b * row);
        };
        sink.Take(place, partial[k] * kBlockSamples + lane,
                  NotNegative(edge(0) | edge(1) | edge(2)), DepthIn(layout, depth, block, lane));
      }
    }
  }

  // Lines and points without a width cover all the samples of their pixels.
  HWY_INLINE void FillPixels(const Box& pixels, float depth, int place) const {
    const Box box = {pixels.left - tile_.pixels.left, pixels.top - tile_.pixels.top,
                     pixels.right - tile_.pixels.left, pixels.bottom - tile_.pixels.top};
    const Box blocks = box.Shifted(layout_.block_bits);
    const auto within = [](const float* at, int32_t first, int32_t last) HWY_ATTR {
      return hn::And(Load(at) > Splat(static_cast<float>(first - kTileOrigin)),
                     Load(at) < Splat(static_cast<float>(last + 1 - kTileOrigin)));
    };
    for (int row = blocks.top; row <= blocks.bottom; ++row) {
      for (int column = blocks.left; column <= blocks.right; ++column) {
        for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
          const FloatMask covered =
              hn::And(within(&layout_.x_pixels[column][lane], box.left, box.right),
                      within(&layout_.y_pixels[row][lane], box.top, box.bottom));
          sink_.Take(place, (row * kTileBlockSide + column) * kBlockSamples + lane,
                     ForInts(covered), Splat(depth));
        }
      }
    }
  }

  SmallTriangles small_;
  std::array<float, kTileBlocks + 4 * kTileBlockSide> farthest_;  // that can be seen in each block
  std::array<int32_t, kPairsAtOnce + 16 * SmallTriangles::kSize + kTileBlocks + 16> pairs_;
  const Tile& tile_;
  const Box within_;
  const SampleLayout& layout_;
  Sink sink_;
  BlockCounts* counts_;
  bool has_occluders_ = false;
};

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
