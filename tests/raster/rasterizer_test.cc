#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <limits>

#include "core/base/work_limits.h"
#include "core/raster/geometry.h"
#include "core/raster/thinning.h"
#include "core/raster/tile.h"
#include "tests/support/errors.h"
#include "tests/support/oracle.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"

namespace rasterd {
namespace {

struct Sample {
  int x, y;  // in sixteenths
  int covers;
  uint32_t id;
  float depth;
};

// Runs the pipeline, and visits each sample of the tiles that `wanted` chooses.
GeometryStats ForEachSample(const Scene& scene, const View& view, const Pipeline& pipeline,
                            const std::function<void(const Sample&)>& visit,
                            const std::function<bool(const Box&)>& wanted = {}) {
  const DrawList list(scene.items, pipeline.cull);
  const Viewport viewport(view, pipeline);
  Geometry geometry;
  const Bins& bins = geometry.Run(list, viewport, {});
  const auto tile = std::make_unique<Tile>();
  const SampleLayout& layout = *viewport.layout;
  for (int index = 0; index < viewport.TileCount(); ++index) {
    if (wanted && !wanted(viewport.PixelsOfTile(index))) continue;
    tile->Load(viewport, bins, index);
    DrawOpaque(*tile);
    std::array<int32_t, kTileSamples> covers{};
    CountCoverage(*tile, tile->Opaque(), covers);
    const Box box = tile->pixels;
    for (int y = box.top; y <= box.bottom; ++y) {
      for (int x = box.left; x <= box.right; ++x) {
        for (int s = 0; s < layout.count; ++s) {
          const int at = layout.SampleOf(layout.PixelAt(x - box.left, y - box.top), s);
          const Primitive* seen = tile->primitives[tile->slots[at]];
          visit({16 * x + layout.points[s].x, 16 * y + layout.points[s].y, covers[at],
                 seen != nullptr ? seen->id : 0, tile->depths[at]});
        }
      }
    }
  }
  return bins.Stats();
}

// Coverage must be equal. The winner may differ only where two depths are within rounding.
int CountDifferences(const Scene& scene, const View& view, const Pipeline& pipeline,
                     const std::function<bool(const Box&)>& wanted = {}) {
  constexpr double kRounding = 2e-5;
  const Oracle oracle(scene, view, pipeline);
  int differences = 0;
  int covered = 0;
  const auto check = [&](const Sample& sample) {
    const std::vector<OracleHit> hits = oracle.HitsAt(sample.x, sample.y);
    bool right = sample.covers == std::ssize(hits) && (sample.id == 0) == hits.empty();
    bool found = hits.empty();
    for (const OracleHit& hit : hits) {
      found |= hit.id == sample.id && std::abs(hit.depth - sample.depth) < kRounding;
      right &= pipeline.depth_test ? hit.depth > sample.depth - kRounding : hit.id <= sample.id;
    }
    differences += right && found ? 0 : 1;
    covered += hits.empty() ? 0 : 1;
  };
  const GeometryStats stats = ForEachSample(scene, view, pipeline, check, wanted);
  EXPECT_GT(covered, 0);
  EXPECT_EQ(stats.triangles,
            stats.kept + stats.clipped + stats.culled + stats.no_sample + stats.non_finite);
  return differences;
}

// From far below a pixel to far beyond the image, with slivers, and corners on sample positions.
Mesh RandomTriangles(Random& random, int count, const View& view) {
  std::vector<Vec3f> positions;
  for (int i = 0; i < count; ++i) {
    const double size = Exp2(random.Between(-2, i % 8 == 0 ? 13 : 7.5));
    const double squash = random.Below(4) == 0 ? 0.01 : 1;
    const double grid = std::array{2.0, 8.0, 1e6}[random.Below(3)];
    const Mat4 place =
        Translation({random.Between(0, view.width), random.Between(0, view.height), 0}) *
        Rotation({0, 0, random.Below(2) * random.Between(-2, 2), 1});
    for (int corner = 0; corner < 3; ++corner) {
      const Vec3 p =
          TransformPoint(place, {random.Between(-size, size), random.Between(-size, size) * squash,
                                 -random.Between(1, 15)});
      positions.push_back(
          Narrow({std::round(p.x * grid) / grid, std::round(p.y * grid) / grid, p.z}));
    }
  }
  return SoupOf(positions);
}

TEST(Rasterizer, EqualsTheOracleOnRandomTriangles) {
  ForEachIsa([](const std::string& isa) {
    for (int seed = 0; seed < 18; ++seed) {
      Random random(seed);
      const View view = PixelView(seed % 2 == 0 ? 128 : 30 + random.Below(120), 64 + seed % 2 * 7);
      Scene scene;
      scene.items = {ItemOf(RandomTriangles(random, 150, view)),
                     ItemOf(RandomTriangles(random, 37, view))};
      scene.items[1].transform = Translation({1.0 * view.width, 0, 0}) * Scaling({-1, 1, 1});
      const Pipeline pipeline = {
          .cull = std::array{Cull::kNone, Cull::kBack, Cull::kFront}[random.Below(3)],
          .subpixel_bits = seed % 4 == 3 ? random.Below(8) : 8,
          .fill_rule = static_cast<FillRule>(seed / 3 % 3),
          .depth_test = seed % 7 != 6,
          .antialias = static_cast<Antialias>(seed % 3)};
      EXPECT_EQ(CountDifferences(scene, view, pipeline), 0) << isa << ", seed " << seed;
    }
  });
}

TEST(Rasterizer, ClippedTrianglesEqualTheOracle) {
  ForEachIsa([](const std::string& isa) {
    for (int seed = 0; seed < 18; ++seed) {
      Random random(seed);
      std::vector<Vec3f> positions(size_t{3} * 40);
      for (Vec3f& p : positions) {
        // Some lie behind the eye or before the near plane, and some past the guard band.
        const double reach = random.Below(5) == 0 ? 4000 : 3;
        p = Narrow(
            {random.Between(-reach, reach), random.Between(-reach, reach), random.Between(-6, 2)});
      }
      const Scene scene = {.items = {ItemOf(SoupOf(positions))}};
      const View view = PerspectiveView(70, 45, seed % 2 == 0 ? 70 : 20, 0.5, 100);
      const Pipeline pipeline = {
          .cull = std::array{Cull::kNone, Cull::kBack, Cull::kFront}[random.Below(3)],
          .fill_rule = static_cast<FillRule>(seed / 3 % 3),
          .antialias = static_cast<Antialias>(seed % 3)};
      ASSERT_GT(ForEachSample(scene, view, pipeline, [](const Sample&) {}).cut, 10);
      EXPECT_EQ(CountDifferences(scene, view, pipeline), 0) << isa << ", seed " << seed;
    }
  });
}

TEST(Rasterizer, TilesThatOneTriangleFillsEqualTheOracle) {
  ForEachIsa([](const std::string& isa) {
    for (int seed = 0; seed < 12; ++seed) {
      Random random(seed);
      const View view = PixelView(150, 97);
      const auto corner = [&](float x, float y) {
        return Vec3f{x, y, static_cast<float>(-random.Between(1, 9))};
      };
      Scene scene;
      scene.items = {ItemOf(RandomTriangles(random, 9, view)),
                     ItemOf(SoupOf({corner(-9, -9), corner(230, -9), corner(-9, 150),
                                    corner(400, 99), corner(-90, 99), corner(160, -200)}))};
      const Pipeline pipeline = {.cull = Cull::kNone,
                                 .antialias = static_cast<Antialias>(seed % 3)};
      EXPECT_EQ(CountDifferences(scene, view, pipeline), 0) << isa << ", seed " << seed;
    }
  });
}

TEST(Rasterizer, CornerToCornerTrianglesOfTheLargestImageEqualTheOracle) {
  constexpr float kSide = kMaxImageSide;
  Scene scene;
  // The second spans the whole guard band.
  scene.items = {ItemOf(SoupOf({{0, 0, -1},
                                {kSide, kSide, -9},
                                {0, kSide, -5},
                                {-kSide / 2, -kSide / 2, -2},
                                {kSide * 1.5F, kSide * 1.5F - 0.3F, -3},
                                {kSide * 1.5F, -kSide / 2, -15}}))};
  const auto near_diagonal_or_corner = [](const Box& tile) {
    const auto at_side = [](int at) { return at == 0 || at >= kMaxImageSide - 64; };
    return (std::abs(tile.left - tile.top) <= 64 && tile.top % 1984 == 0) ||
           (at_side(tile.left) && at_side(tile.top));
  };
  ForEachIsa([&](const std::string& isa) {
    for (const Antialias antialias : {Antialias::kMsaa4, Antialias::kNone}) {
      EXPECT_EQ(CountDifferences(scene, PixelView(kMaxImageSide, kMaxImageSide),
                                 {.antialias = antialias}, near_diagonal_or_corner),
                0)
          << isa;
    }
  });
}

// Six faces of cells x cells squares, with shared vertices, all moved a little at random.
Mesh RoughBox(Random& random, int cells) {
  const Vec3 phase = {random.Between(0, 360), random.Between(0, 360), random.Between(0, 360)};
  std::vector<Vec3f> positions;
  for (int face = 0; face < 6; ++face) {
    for (int cell = 0; cell < cells * cells; ++cell) {
      for (const int corner : {0, 1, 3, 0, 3, 2}) {
        const int column = cell % cells + corner % 2;
        const int row = cell / cells + corner / 2;
        Vec3 p{};
        p[face % 3] = face < 3 ? -1 : 1;
        p[(face + 1) % 3] = 2.0 * column / cells - 1;
        p[(face + 2) % 3] = 2.0 * row / cells - 1;
        positions.push_back(Narrow(p * (1 + 0.2 * SinDegrees(Dot(p, phase)))));
      }
    }
  }
  return SoupOf(positions);
}

int CountSamplesNotCoveredOnce(const Scene& scene, const View& view, const Pipeline& pipeline,
                               uint64_t& cut) {
  int wrong = 0;
  cut += ForEachSample(scene, view, pipeline, [&](const Sample& sample) {
           wrong += sample.covers == 1 && sample.id != 0 ? 0 : 1;
         }).cut;
  return wrong;
}

TEST(Rasterizer, ClosedMeshAroundTheEyeCoversEachSampleOnce) {
  ForEachIsa([](const std::string& isa) {
    uint64_t cut = 0;
    for (int seed = 0; seed < 24; ++seed) {
      Random random(seed);
      Scene scene;
      scene.items = {ItemOf(RoughBox(random, std::array{1, 2, 4, 32}[seed % 4]))};
      // A narrow view pushes vertices past the guard band, and a wide one past the near plane.
      View view = PerspectiveView(150, 90, std::array{0.05, 60.0, 165.0}[seed % 3], 1e-3, 10);
      view.view =
          Rotation({random.Between(-1, 1), random.Between(-1, 1), random.Between(-1, 1), 0.5});
      const Pipeline pipeline = {.fill_rule = static_cast<FillRule>(seed / 12),
                                 .antialias = static_cast<Antialias>(seed / 4 % 3)};
      EXPECT_EQ(CountSamplesNotCoveredOnce(scene, view, pipeline, cut), 0)
          << isa << ", seed " << seed;
    }
    EXPECT_GT(cut, 50);
  });
}

TEST(Rasterizer, GridWithVerticesOnSamplesCoversEachSampleOnce) {
  for (const float step : {0.125F, 0.5F, 3.0F, 140.0F}) {
    const float size = std::max(16.0F, 2 * step);
    Scene scene;
    const int cells = static_cast<int>(size / step) + 2;
    for (int cell = 0; cell < cells * cells; ++cell) {
      const int row = cell / cells;
      const float left = static_cast<float>(cell % cells - 1) * step + std::min(step, 0.5F);
      const float top = static_cast<float>(row - 1) * step + std::min(step, 0.5F);
      scene.items.push_back(ItemOf(RectangleOf(left, top, left + step, top + step, -1)));
    }
    uint64_t cut = 0;
    for (const Antialias antialias : {Antialias::kMsaa4, Antialias::kSsaa4, Antialias::kNone}) {
      const View view = PixelView(static_cast<int>(size), static_cast<int>(size));
      EXPECT_EQ(CountSamplesNotCoveredOnce(scene, view, {.antialias = antialias}, cut), 0) << step;
    }
  }
}

TEST(Rasterizer, FloorABillionUnitsWideMeetsTheNearPlaneAndTheHorizonWhereItShould) {
  Scene scene;
  scene.items = {ItemOf(RectangleOf(-1e9, -1e9, 1e9, 1e9, 0))};
  scene.items[0].transform = Translation({0, -1, 0}) * Rotation({-1, 0, 0, 1});
  // With a 90-degree view, row y sees the floor at a depth of 32 / (y - 32).
  const View view = PerspectiveView(64, 64, 90, 2, 1e12);
  ForEachSample(scene, view, {}, [](const Sample& sample) {
    const double y = sample.y / 16.0;
    ASSERT_EQ(sample.covers, y > 32 && y < 48 ? 1 : 0) << y;
    ASSERT_NEAR(sample.depth, sample.covers * -2 * (y - 32) / 32, 1e-3);
  });
}

TEST(Rasterizer, EarlierTriangleWinsATie) {
  for (const float size : {3.0F, 40.0F, 400.0F}) {
    const Item item = ItemOf(SoupOf({{0, 0, -1}, {size, 1, -3}, {2, size, -7}}));
    Scene scene;
    scene.items = {item, item, item};
    ForEachSample(scene, PixelView(200, 200), {},
                  [](const Sample& sample) { ASSERT_EQ(sample.id, sample.covers == 3 ? 1 : 0); });
  }
}

TEST(Rasterizer, HierarchicalDepthRejectsWhatALaterTriangleHides) {
  Scene scene;
  for (const float z : {-9.0F, -5.0F, -1.0F}) {
    scene.items.push_back(ItemOf(SoupOf({{-10, -10, z}, {500, -10, z}, {-10, 500, z}})));
  }
  const Viewport viewport(PixelView(32, 32), {});
  Geometry geometry;
  const auto tile = std::make_unique<Tile>();
  tile->Load(viewport, geometry.Run(DrawList(scene.items, Cull::kNone), viewport, {}), 0);
  BlockCounts counts{};
  DrawOpaque(*tile, &counts);
  for (int block = 0; block < kTileBlocks; ++block) {
    ASSERT_EQ(counts.hidden[block], 2);
    ASSERT_EQ(counts.accepted[block], 1);
    ASSERT_EQ(counts.tested[block], 0);
  }
}

TEST(Rasterizer, SliverIsBinnedOnlyAlongItsLength) {
  Scene scene;
  scene.items = {ItemOf(SoupOf({{0, 0, -1}, {1024, 1023, -1}, {1023, 1024, -1}}))};
  const Viewport viewport(PixelView(1024, 1024), {});
  Geometry geometry;
  const Bins& bins = geometry.Run(DrawList(scene.items, Cull::kNone), viewport, {});
  Buffer<const Primitive*> listed;
  for (int tile = 0; tile < viewport.TileCount(); ++tile) bins.Collect(List::kOpaque, tile, listed);
  EXPECT_EQ(listed.size(), 32 + 2 * 31);
}

TEST(Rasterizer, EachKindOfUselessTriangleIsCountedAndDrawsNothing) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  Scene scene;
  scene.items = {ItemOf(SoupOf({
      {kNan, 0, -1},  {9, 0, -1},     {0, 9, -1},          // not finite
      {0, 0, -1},     {9, 0, -1},     {0, kInfinity, -1},  // not finite
      {1, 1, -1},     {5, 5, -1},     {9, 9, -1},          // no area
      {-1e6, 3, -1},  {0, 3, -1},     {1e6, 3, -1},        // no area, and cut
      {2, 2, -1},     {2, 2.05F, -1}, {2.05F, 2, -1},      // between samples
      {3e38F, 0, -1}, {3e38F, 9, -1}, {1e30F, 0, -1},      // far to one side
      {0, 0, 1},      {0, 9, 1},      {9, 0, 1},           // behind
      {0, 0, -20},    {0, 9, -20},    {9, 0, -20},         // too far
      {0, 0, -1},     {9, 0, -1},     {0, 9, -1},          // clockwise
  }))};
  ForEachIsa([&](const std::string& isa) {
    const GeometryStats stats =
        ForEachSample(scene, PixelView(16, 16), {.cull = Cull::kBack},
                      [](const Sample& sample) { ASSERT_EQ(sample.id, 0); });
    EXPECT_EQ(
        (std::array{stats.non_finite, stats.no_sample, stats.clipped, stats.culled, stats.kept}),
        (std::array<uint64_t, 5>{2, 3, 3, 1, 0}))
        << isa;
  });
}

TEST(Rasterizer, TriangleAsLargeAsAFloatCoversTheImage) {
  for (const float size : {1e6F, 1e12F, 1e20F, 3e38F}) {
    Scene scene;
    scene.items = {
        ItemOf(SoupOf({{-size, -size, -1}, {size, -size / 3, -1}, {size / 7, size, -1}}))};
    uint64_t cut = 0;
    EXPECT_EQ(CountSamplesNotCoveredOnce(scene, PerspectiveView(40, 40, 30, 0.1, 10), {}, cut), 0)
        << size;
  }
}

TEST(Rasterizer, TriangleAsFarAsAFloatReachesCoversTheImage) {
  Scene scene;
  scene.items = {
      ItemOf(SoupOf({{-3e38F, -3e38F, -1e38F}, {3e38F, -1e38F, -1e38F}, {0, 3e38F, -1e38F}}))};
  uint64_t cut = 0;
  EXPECT_EQ(CountSamplesNotCoveredOnce(scene, PerspectiveView(40, 40, 1, 1e37, 1e39), {}, cut), 0);
}

TEST(Rasterizer, InstancesBeyondOneBatchKeepTheirIds) {
  Mesh mesh = SoupOf({{0, 0, -1}, {0, 1.5F, -1}, {1.5F, 0, -1}});
  mesh.positions.resize(5000, {0, 0, 0});
  Scene scene;
  scene.items.assign(256, ItemOf(mesh));
  for (int i = 0; i < 256; ++i)
    scene.items[i].transform = Translation({i % 16 * 1.0, std::floor(i / 16.0), 0});
  ForEachSample(
      scene, PixelView(16, 16), {.antialias = Antialias::kNone},
      [](const Sample& sample) { ASSERT_EQ(sample.id, sample.y / 16 * 16 + sample.x / 16 + 1); });
}

TEST(Rasterizer, DroppingHiddenTrianglesOfAHugeMeshChangesNoSample) {
  Random random(5);
  Mesh mesh;
  for (uint32_t i = 0; i < 3 * 800'000; ++i) {
    const float reach = i % 30'000 < 3 ? 1e5F : 1.5F;
    const Vec3f first =
        i % 3 == 0 ? Narrow({random.Between(0, 64), random.Between(0, 64), -random.Between(1, 9)})
                   : mesh.positions[i - i % 3];
    mesh.positions.push_back(first + Vec3f{i % 3 == 1 ? reach : 0, i % 3 == 2 ? 1.5F : 0, 0});
    mesh.indices.push_back(i);
  }
  Scene scene;
  scene.items.assign(2, ItemOf(std::move(mesh)));
  scene.items[1].transform = Translation({0.3, 0.2, 0});
  const DrawList list(scene.items, Cull::kNone);
  const Viewport viewport(PixelView(64, 64), {});
  const auto draw = [&](const GeometryOptions& options, std::vector<uint32_t>& ids) {
    Geometry geometry;
    const Bins& bins = geometry.Run(list, viewport, options);
    const auto tile = std::make_unique<Tile>();
    for (int pass = 0; pass < 2 * viewport.TileCount(); ++pass) {
      tile->Load(viewport, bins, pass / 2);
      if (pass % 2 == 1) tile->layout = &LayoutOf(Antialias::kNone);
      DrawOpaque(*tile);
      for (int i = 0; i < 32 * 32; ++i) {
        const int sample =
            tile->layout->SampleOf(tile->layout->PixelAt(i % 32, i / 32), i % tile->layout->count);
        ids.push_back(
            tile->slots[sample] == kEmptySlot ? 0 : tile->primitives[tile->slots[sample]]->id);
      }
    }
    return bins.PrimitiveCount();
  };
  std::vector<uint32_t> thinned;
  std::vector<uint32_t> whole;
  EXPECT_LT(draw({.pixel_centres = true}, thinned), 400'000);
  EXPECT_GT(draw({.pixel_centres = true, .keep_hidden = true, .on_vertices = [](auto) {}}, whole),
            1'500'000);
  EXPECT_TRUE(thinned == whole);
}

TEST(Rasterizer, HiddenTrianglesAreDroppedSoonerWhereMemoryIsShort) {
  struct Account final : MemoryAccount {
    void Charge(uint64_t /*bytes*/, uint64_t /*overdraft*/) override {}
    void Credit(uint64_t /*bytes*/) noexcept override {}
    void Check() const override {}
    [[nodiscard]] uint64_t Room() const override { return room; }
    uint64_t room = 0;
  };
  Mesh mesh = SoupOf({{0, 0, -1}, {0, 2, -1}, {2, 0, -1}});
  for (uint32_t i = 3; i < 3 * 400'000; ++i) mesh.indices.push_back(i % 3);
  Scene scene;
  scene.items.assign(3, ItemOf(std::move(mesh)));
  const auto binned = [&](uint64_t room) {
    Account account;
    account.room = room;
    const WorkScope scope({.memory = &account});
    const Viewport viewport(PixelView(1024, 1024), {});
    return Geometry().Run(DrawList(scene.items, Cull::kNone), viewport, {}).PrimitiveCount();
  };
  EXPECT_EQ(binned(uint64_t{1} << 30), 1'200'000);
  EXPECT_EQ(binned(uint64_t{10} << 20), 400'001);
}

// The id and one corner of each primitive, in each list of each tile.
std::vector<std::vector<int64_t>> ListsOf(const Bins& bins, const Viewport& viewport) {
  std::vector<std::vector<int64_t>> lists;
  for (int tile = 0; tile < viewport.TileCount(); ++tile) {
    for (size_t list = 0; list < kListCount; ++list) {
      Buffer<const Primitive*> primitives;
      bins.Collect(static_cast<List>(list), tile, primitives);
      std::vector<int64_t>& listed = lists.emplace_back();
      for (const Primitive* p : primitives) listed.insert(listed.end(), {p->id, p->corners[1].y});
    }
  }
  return lists;
}

TEST(Bins, ListingLargeTrianglesByRowsChangesNoList) {
  Random random(3);
  const View view = PixelView(500, 300);
  Scene scene;
  scene.items = {ItemOf(RandomTriangles(random, 2500, view)),
                 ItemOf(RandomTriangles(random, 200, view), {.alpha_mode = AlphaMode::kBlend}),
                 ItemOf(RectangleOf(-1e6, -1e6, 1e6, 1e6, -14))};
  const DrawList list(scene.items, Cull::kBack);
  const Viewport viewport(view, {});
  const auto lists = [&](int64_t most_tile_by_tile) {
    Geometry geometry;
    const Bins& bins = geometry.Run(list, viewport,
                                    {.keep_dropped = true, .most_tile_by_tile = most_tile_by_tile});
    const auto all = ListsOf(bins, viewport);
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): they are this geometry's own.
    Bins& thinned = const_cast<Bins&>(bins);
    DropHiddenPrimitives(viewport, false, thinned);
    thinned.SortIntoTiles(viewport);
    return std::pair(all, ListsOf(thinned, viewport));
  };
  const auto expected = lists(INT64_MAX);
  ASSERT_TRUE(expected.first != expected.second);
  EXPECT_TRUE(lists(0) == expected);
  EXPECT_TRUE(lists(5000) == expected);
}

TEST(Rasterizer, TooManyLayersOfLargeTrianglesAreRefused) {
  Scene scene;
  scene.items.assign(100, ItemOf(RectangleOf(0, 0, 1024, 1024, -1)));
  const auto draw = [&] {
    Geometry().Run(DrawList(scene.items, Cull::kNone), Viewport(PixelView(1024, 1024), {}),
                   {.most_entries = 100'000});
  };
  EXPECT_EQ(ErrorOf(draw).code, "too_much_overdraw");
}

}  // namespace
}  // namespace rasterd
