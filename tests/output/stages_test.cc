#include <gtest/gtest.h>

#include "core/image/map_pixels.h"
#include "core/inspect/pictures/font.h"
#include "core/inspect/pictures/palette.h"
#include "core/inspect/pictures/pictures.h"
#include "core/inspect/stages/fates.h"
#include "core/scene/shapes.h"
#include "tests/output/drawing.h"
#include "tests/support/oracle.h"

namespace rasterd {
namespace {

std::string FateRows(const Image<uint8_t>& fates) {
  return Rows(MapPixels(fates, [](uint8_t bits) { return bits & fate_bit::kAll; }));
}

TEST(Vertices, CountsThoseThatLandInEachPixel) {
  const Mesh mesh = SoupOf({{0.5, 0.5, -1},
                            {3.9F, 0.1F, -1},
                            {1.5, 2.5, -1},
                            {1.1F, 2.9F, -1},
                            {4.5, 1, -1},  // right of the image
                            {2, 1, 1}});   // behind the camera
  EXPECT_EQ(Rows(Drawn(SceneOf({ItemOf(mesh)}), PixelView(4, 3)).vertices), "1..1/..../.2../");
}

TEST(Clip, TellsWholeFromCutFromDropped) {
  Mesh through_near_plane = RectangleOf(2, 0, 6, 1, -1);
  through_near_plane.positions[2].z = through_near_plane.positions[3].z = 1;
  const Frame frame =
      Drawn(SceneOf({ItemOf(RectangleOf(0, 0, 2, 1, -1)), ItemOf(through_near_plane),
                     ItemOf(RectangleOf(1, 0, 2, 1, -20)), ItemOf(RectangleOf(7, 0, 8, 1, 2))}),
            PixelView(8, 1));
  EXPECT_EQ(FateRows(frame.clip), "152244.4/");
  EXPECT_EQ(FateRows(frame.cull), "1111..../");
  EXPECT_EQ(frame.stats.cut, 2);
  EXPECT_EQ(frame.stats.clipped, 4);
}

TEST(Cull, TellsKeptFromFacedAwayFromTooSmall) {
  const Scene scene =
      SceneOf({ItemOf(RectangleOf(0, 0, 2, 1, -1)), ItemOf(RectangleOf(3, 0, 1, 1, -2)),
               ItemOf(SoupOf({{4.1F, 0.1F, -1}, {4.1F, 0.3F, -1}, {4.3F, 0.1F, -1}}))});
  const Frame frame =
      Drawn(scene, PixelView(6, 1), PlainWith([](Pipeline& p) { p.cull = Cull::kBack; }));
  EXPECT_EQ(FateRows(frame.cull), "132.4./");
  EXPECT_EQ(Rows(frame.overdraw), "11..../");
}

TEST(Bins, CountsTheTrianglesOfEachTile) {
  const Scene scene = SceneOf({ItemOf(RectangleOf(2, 2, 9, 9, -1)),
                               ItemOf(SoupOf({{60, 70, -1}, {70, 70, -1}, {60, 80, -1}}))});
  const Frame frame = Drawn(scene, PixelView(130, 100));
  EXPECT_EQ(frame.tile_bits, 6);
  EXPECT_EQ(Rows(frame.bins), "2../11./");
}

TEST(Blocks, AreAcceptedInsideTestedOnTheEdgeAndRejectedOutside) {
  // The long edge is x + y = 256, which runs through the corners of blocks.
  const Item triangle = ItemOf(SoupOf({{0, 0, -1}, {0, 256, -1}, {256, 0, -1}}));
  const Frame frame = Drawn(SceneOf({triangle}), PixelView(192, 192));
  ASSERT_EQ(frame.blocks.width, 48);
  for (int y = 16; y < 32; ++y) {
    for (int x = 32; x < 48; ++x) {
      const BlockTally expected = {x + y<63, x + y == 63, x + y> 63, 0};
      ASSERT_EQ(frame.blocks.At(x, y), expected) << x << ", " << y;
    }
  }
}

TEST(Blocks, BehindALargeTriangleAreRejectedByDepth) {
  const auto at = [](float z) { return ItemOf(SoupOf({{0, 0, z}, {0, 256, z}, {256, 0, z}})); };
  const Frame frame = Drawn(SceneOf({at(-3), at(-1), at(-2)}), PixelView(64, 64));
  EXPECT_EQ(frame.blocks.At(5, 5), (BlockTally{1, 0, 0, 2}));
}

TEST(OverdrawAndZbuffer, AgreeWithTheOracle) {
  Random random(1);
  Item item = ItemOf(RandomMesh(random, Topology::kTriangles, 120));
  item.transform = Translation({0, 0, -7});
  const Scene scene = SceneOf({item});
  const View view = PerspectiveView(90, 70, 40, 1, 100);
  const Pipeline pipeline = {.shading = Shading::kUnlit};
  const Frame frame = Drawn(scene, view, pipeline);
  const Oracle oracle(scene, view, pipeline);
  for (int y = 0; y < view.height; ++y) {
    for (int x = 0; x < view.width; ++x) {
      const std::vector<OracleHit> hits = oracle.HitsAt(16 * x + 8, 16 * y + 8);
      double nearest = kFarDepth;
      for (const OracleHit& hit : hits) nearest = std::min(nearest, hit.depth);
      ASSERT_EQ(frame.overdraw.At(x, y), hits.size()) << x << ", " << y;
      ASSERT_NEAR(frame.zbuffer.At(x, y), nearest, 1e-5) << x << ", " << y;
    }
  }
  EXPECT_GT(std::ranges::max(frame.overdraw.pixels), 3);
}

TEST(Barycentric, WeighsTheVerticesInTheirOrder) {
  const Item triangle = ItemOf(SoupOf({{0.5, 0.5, -1}, {8.5, 0.5, -1}, {0.5, 8.5, -1}}));
  const Frame frame = Drawn(SceneOf({triangle}), PixelView(16, 16));
  EXPECT_EQ(frame.barycentric.At(2, 4), (Vec3f{0.25, 0.25, 0.5}));
  EXPECT_EQ(frame.barycentric.At(4, 1), (Vec3f{0.375, 0.5, 0.125}));
  EXPECT_EQ(frame.barycentric.At(9, 9), Vec3f{});
}

TEST(Barycentric, OfACutTriangleLeadsBackToThePointOnTheWholeOne) {
  const std::vector<Vec3f> corners = {{-9, -1, 3}, {9, -1, 3}, {0, -1, -20}};
  const Frame frame =
      Drawn(SceneOf({ItemOf(SoupOf(corners))}), PerspectiveView(64, 64, 90, 0.5, 50));
  ASSERT_EQ(frame.stats.cut, 1);
  // The ray through this pixel's centre is (8.5, -16.5, -32).
  const Vec3f weights = frame.barycentric.At(40, 48);
  const Vec3f point = corners[0] * weights.x + corners[1] * weights.y + corners[2] * weights.z;
  EXPECT_NEAR(point.x, 8.5 / 16.5, 1e-3);
  EXPECT_NEAR(point.z, -32 / 16.5, 1e-3);
}

TEST(Barycentric, OfLinesAndPointsHasNoThirdWeight) {
  const Frame frame =
      Drawn(SceneOf({ItemOf(SoupOf({{0.5, 0.5, -1}, {4.5, 1.5, -1}}, Topology::kLines)),
                     ItemOf(SoupOf({{6.5, 0.5, -1}}, Topology::kPoints))}),
            PixelView(8, 2));
  EXPECT_EQ(frame.barycentric.At(1, 0), (Vec3f{0.75, 0.25, 0}));
  EXPECT_EQ(frame.barycentric.At(6, 0), (Vec3f{1, 0, 0}));
}

TEST(UvMipAndAlbedo, AreWhatTheShaderReads) {
  Material material = TexturedWith(std::make_shared<const Texture>(
      MakeTexture(Image<Rgba8>(64, 64, {255, 255, 0, 255}), ColorSpace::kSrgb)));
  material.base_color = {0.5, 0.25, 1, 1};
  const Scene scene = SceneOf({ItemOf(RectangleOf(0, 0, 8, 8, -1), material),
                               ItemOf(RectangleOf(8, 0, 12, 8, -1), {.base_color = {0, 1, 0, 1}})});
  const Frame frame = Drawn(scene, PixelView(16, 8), {.shading = Shading::kLambert});
  EXPECT_EQ(frame.uv.At(2, 5), (Vec2f{2.5 / 8, 5.5 / 8}));
  EXPECT_EQ(frame.mip.At(2, 5), 3);  // 8 texels to a pixel
  EXPECT_LT(Length(frame.albedo.At(2, 5) - Vec3f{0.5, 0.25, 0}), 1e-3);

  EXPECT_EQ(frame.uv.At(9, 0), (Vec2f{1.5 / 4, 0.5 / 8}));
  EXPECT_EQ(frame.mip.At(9, 0), kNoMipLevel);
  EXPECT_EQ(frame.albedo.At(9, 0), (Vec3f{0, 1, 0}));
  EXPECT_EQ(frame.mip.At(14, 0), kNoMipLevel);
  EXPECT_EQ(frame.albedo.At(14, 0), Vec3f{});
}

TEST(Albedo, IsPaintedAsTheUnlitColour) {
  const Scene scene = SceneOf({ItemOf(RectangleOf(3, 3, 40, 40, -1), TexturedWith(MakeChecker()))});
  const Frame frame = Drawn(scene, PixelView(48, 48));
  EXPECT_EQ(PaintAlbedo(frame).image, frame.color);
}

TEST(Wireframe, HoldsHiddenEdgesAsBresenhamLines) {
  const Scene scene = SceneOf({ItemOf(SoupOf({{0.5, 0.5, -2}, {6.5, 0.5, -2}, {0.5, 3.5, -2}})),
                               ItemOf(SoupOf({{-50, -9, -1}, {50, -9, -1}, {0, 90, -1}}))});
  EXPECT_EQ(Rows(Drawn(scene, PixelView(8, 4)).wireframe), "1111111./1..11.../111...../1......./");
}

TEST(Wireframe, OfSmallTrianglesIsTheirEdgesDrawnAsLines) {
  Random random(2);
  std::vector<Vec3f> triangles;
  std::vector<Vec3f> lines;
  const auto pixel = [&](int least, int count) {
    return static_cast<float>(least + random.Below(count));
  };
  for (int i = 0; i < 300; ++i) {
    const Vec3f a = {pixel(0, 150) + 0.5F, pixel(0, 140) + 0.5F, -1};
    const Vec3f b = a + Vec3f{pixel(1, 8), pixel(-1, 2), 0};
    const Vec3f c = a + Vec3f{pixel(0, 6), pixel(1, 8), 0};
    triangles.insert(triangles.end(), {a, b, c});
    lines.insert(lines.end(), {a, b, b, c, c, a});
  }
  const View view = PixelView(150, 140);
  const Frame expected = Drawn(SceneOf({ItemOf(SoupOf(lines, Topology::kLines))}), view);
  for (const Antialias antialias : {Antialias::kNone, Antialias::kMsaa4}) {
    EXPECT_EQ(
        Rows(Drawn(SceneOf({ItemOf(SoupOf(triangles))}), view, {.antialias = antialias}).wireframe),
        Rows(MapPixels(expected.overdraw, [](uint32_t count) { return count > 0 ? 1 : 0; })));
  }
}

TEST(Wireframe, EntersATileInWhichItsTriangleIsNotBinned) {
  const Item triangle = ItemOf(SoupOf({{50, 0.5, -1}, {64.2F, 0.5, -1}, {64.2F, 9.5, -1}}));
  const Frame frame = Drawn(SceneOf({triangle}), PixelView(70, 10));
  ASSERT_EQ(Rows(frame.bins), "1./");
  for (int y = 0; y < 10; ++y) EXPECT_EQ(frame.wireframe.At(64, y), 1) << y;
}

TEST(Wireframe, HasNoEdgeThatOnlyClippingMade) {
  const Item triangle = ItemOf(SoupOf({{0.5, 0.5, -1}, {0.5, 8.5, -1}, {16.5, 0.5, 1}}));
  const Frame frame = Drawn(SceneOf({triangle}), PixelView(12, 9));
  EXPECT_EQ(Rows(frame.wireframe).substr(0, 4 * 13),
            "111111111.../1.........../1.........../1.........../");
}

TEST(Pictures, HaveTheFramesSizeAndAreClearWhereNothingIs) {
  const Frame frame = Drawn(SceneOf({ItemOf(RectangleOf(2, 2, 20, 20, -1))}), PixelView(99, 81));
  for (const Painter& painter : AllPainters()) {
    const Picture picture = painter.paint(frame);
    SCOPED_TRACE(picture.summary);
    ASSERT_EQ(picture.image.width, 99);
    ASSERT_EQ(picture.image.height, 81);
    EXPECT_EQ(picture.image.At(2, 2).a, 255);
    EXPECT_EQ(picture.image.At(90, 75), kClear);
  }
}

TEST(Palette, RampGrowsLighterAllTheWay) {
  float before = 0;
  for (int step = 0; step <= 32; ++step) {
    const Color color = ColorFromSrgb(Ramp(static_cast<float>(step) / 32));
    const float luminance = 0.2126F * color.r + 0.7152F * color.g + 0.0722F * color.b;
    EXPECT_GT(luminance, before) << step;
    before = luminance;
  }
}

TEST(Font, DrawsEachCharacterDifferently) {
  std::vector<Image<Rgba8>> drawn;
  for (const char character : std::string(" abcdefghijklmnopqrstuvwxyz0123456789.,:;-+_")) {
    Image<Rgba8> image(16, 18, kInk);
    DrawText({&character, 1}, {11, 1.3F, kSilver}, 1, 13, image);
    EXPECT_EQ(std::ranges::count(drawn, image), 0) << character;
    drawn.push_back(image);
  }
}

}  // namespace
}  // namespace rasterd
