#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "core/base/parallel.h"
#include "core/output/outputs.h"
#include "core/scene/shapes.h"
#include "tests/output/drawing.h"

namespace rasterd {
namespace {

TEST(FillRule, DecidesWhoOwnsEachEdge) {
  const Scene scene = SceneOf({ItemOf(RectangleOf(0.5, 0.5, 3.5, 3.5, -1))});
  const auto overdraw = [&](FillRule rule) {
    const Pipeline pipeline = PlainWith([&](Pipeline& p) { p.fill_rule = rule; });
    return Rows(Drawn(scene, PixelView(4, 4), pipeline).overdraw);
  };
  EXPECT_EQ(overdraw(FillRule::kTopLeft), "111./111./111./..../");
  EXPECT_EQ(overdraw(FillRule::kBottomLeft), "..../111./111./111./");
  EXPECT_EQ(overdraw(FillRule::kInclusive), "2111/1211/1121/1112/");
}

TEST(CullSwitch, DropsTheSideThatItNames) {
  const Scene scene = SceneOf({ItemOf(RectangleOf(0, 0, 1, 1, -1), {.double_sided = false}),
                               ItemOf(RectangleOf(2, 0, 1, 1, -1), {.double_sided = false}),
                               ItemOf(RectangleOf(3, 0, 2, 1, -1))});
  const auto overdraw = [&](Cull cull) {
    return Rows(Drawn(scene, PixelView(3, 1), {.cull = cull}).overdraw);
  };
  EXPECT_EQ(overdraw(Cull::kAuto), "1.1/");
  EXPECT_EQ(overdraw(Cull::kBack), "1../");
  EXPECT_EQ(overdraw(Cull::kFront), ".11/");
  EXPECT_EQ(overdraw(Cull::kNone), "111/");
}

TEST(DepthTest, WhenOffLetsTheLastTriangleWin) {
  Scene scene = SceneOf({ItemOf(RectangleOf(0, 0, 2, 1, -1)), ItemOf(RectangleOf(1, 0, 3, 1, -2))});
  scene.items[1].object_id = 2;
  EXPECT_EQ(Rows(Drawn(scene, PixelView(3, 1)).object_id), "112/");
  EXPECT_EQ(Rows(Drawn(scene, PixelView(3, 1), {.depth_test = false}).object_id), "122/");
}

TEST(NearClip, WhenOffMirrorsAVertexFromBehindTheEye) {
  const Scene floor = SceneOf({ItemOf(SoupOf({{-2, -1, -4}, {2, -1, -4}, {0, -1, 2}}))});
  const View view = PerspectiveView(32, 32, 90, 0.1, 50);
  const Frame clipped = Drawn(floor, view);
  const Frame unclipped = Drawn(floor, view, {.near_clip = false});
  // The far edge is at row 20, and the bare division puts the third vertex above it.
  EXPECT_EQ(clipped.overdraw.At(16, 28), 1);
  EXPECT_EQ(clipped.overdraw.At(16, 18), 0);
  EXPECT_EQ(unclipped.overdraw.At(16, 28), 0);
  EXPECT_EQ(unclipped.overdraw.At(16, 18), 1);
}

TEST(SubpixelBits, AtZeroMakeASlidingEdgeJumpByWholePixels) {
  const auto pictures_while_sliding = [](int bits) {
    std::set<std::string> pictures;
    for (const float slide : {0.0F, 0.1F, 0.2F, 0.3F, 0.4F, 0.6F, 0.7F, 0.8F}) {
      const Item item = ItemOf(SoupOf({{0, 0, -1}, {0, 40, -1}, {5 + slide, 0, -1}}));
      pictures.insert(
          Rows(Drawn(SceneOf({item}), PixelView(8, 40), {.subpixel_bits = bits}).overdraw));
    }
    return pictures.size();
  };
  EXPECT_GE(pictures_while_sliding(8), 6);
  EXPECT_EQ(pictures_while_sliding(0), 2);
}

TEST(PerspectiveCorrect, WhenOffWarpsTexturesAndLeavesDepth) {
  const Scene scene = SceneOf({ItemOf(FloorOf(1, 1, 4))});
  const View view = PerspectiveView(64, 64, 90, 0.5, 50);
  const Frame correct = Drawn(scene, view);
  const Frame affine = Drawn(scene, view, {.perspective_correct = false});
  // The floor runs from row 64 up to row 40, and row 48.5 is at depth 32 / 16.5.
  EXPECT_NEAR(correct.uv.At(32, 48).y, (32 / 16.5 - 1) / 3, 1e-5);
  EXPECT_NEAR(affine.uv.At(32, 48).y, (64 - 48.5) / 24, 1e-5);
  EXPECT_EQ(affine.depth, correct.depth);
}

TEST(Filter, NearestKeepsTexelsAndOnlyTrilinearReadsMips) {
  const Scene scene = SceneOf({ItemOf(RectangleOf(0, 0, 13, 13, -1), TexturedWith(MakeChecker()))});
  const auto with = [&](Filter filter) {
    return Drawn(scene, PixelView(13, 13), PlainWith([&](Pipeline& p) { p.filter = filter; }));
  };
  const auto greys = [](const Frame& frame) {
    std::set<int> found;
    for (const Rgba8 pixel : frame.color.pixels) found.insert(pixel.g);
    return found.size();
  };
  EXPECT_EQ(greys(with(Filter::kNearest)), 2);
  EXPECT_GT(greys(with(Filter::kBilinear)), 2);
  EXPECT_EQ(with(Filter::kBilinear).mip.At(5, 5), 0);
  EXPECT_NEAR(with(Filter::kTrilinear).mip.At(5, 5), std::log2(MakeChecker()->width / 13.0), 0.01);
}

TEST(Antialias, CountsTheSamplesOfItsPattern) {
  const Scene scene = SceneOf({ItemOf(RectangleOf(0, -1, 0.3F, 2, -1))});
  const auto alpha = [&](Antialias antialias) {
    const Pipeline pipeline = PlainWith([&](Pipeline& p) { p.antialias = antialias; });
    return Drawn(scene, PixelView(1, 1), pipeline).color.At(0, 0).a;
  };
  EXPECT_EQ(alpha(Antialias::kNone), 0);
  EXPECT_EQ(alpha(Antialias::kMsaa4), 64);
  EXPECT_EQ(alpha(Antialias::kSsaa4), 128);
}

TEST(Shading, PerVertexMissesALightBetweenTheVertices) {
  Mesh mesh = RectangleOf(0, 0, 9, 9, -1);
  mesh.normals = {{-1, 0, 0}, {-1, 0, 0}, {1, 0, 0}, {1, 0, 0}};
  for (Vec3f& normal : mesh.normals) normal = normal * 0.8F + Vec3f{0, 0, 0.6F};
  Scene scene = SceneOf({ItemOf(mesh, {.base_color = kWhite})});
  scene.lights = {{.type = LightType::kDirectional}};
  const auto middle = [&](Shading shading) {
    return Drawn(scene, PixelView(9, 9), {.shading = shading}).color.At(4, 4).r;
  };
  EXPECT_EQ(middle(Shading::kLambert), 255);
  EXPECT_EQ(middle(Shading::kVertex), 203);  // 0.6
}

TEST(Dither, LeavesFiveBitsThatAverageToTheColour) {
  const Material material = {.base_color = ColorFromSrgb(Rgba8{102, 0, 255, 255})};
  const Frame frame = Drawn(SceneOf({ItemOf(RectangleOf(0, 0, 4, 4, -1), material)}),
                            PixelView(5, 4), PlainWith([](Pipeline& p) { p.dither = true; }));
  // 102 is 12.75 steps of 8, and the offsets 2 and 3 carry it over to 13.
  EXPECT_EQ(std::ranges::count(frame.color.pixels, Rgba8{99, 0, 255, 255}), 12);
  EXPECT_EQ(std::ranges::count(frame.color.pixels, Rgba8{107, 0, 255, 255}), 4);
  EXPECT_EQ(frame.color.At(0, 1).r, 107);
  EXPECT_EQ(frame.color.At(4, 1), Rgba8{});
}

// 1 where Pipeline::wireframe changes the picture.
Image<uint8_t> Inked(const Scene& scene, const View& view) {
  const Frame plain = Drawn(scene, view);
  const Frame lined = Renderer(scene, PlainWith([](Pipeline& p) { p.wireframe = true; }))
                          .Draw(view, Only(Channel::kColor));
  Image<uint8_t> inked(view.width, view.height);
  std::ranges::transform(plain.color.pixels, lined.color.pixels, inked.pixels.begin(),
                         std::not_equal_to());
  return inked;
}

TEST(WireframeSwitch, DrawsEveryPixelOfAnEdgeThatNothingHides) {
  // A fan of slivers on a slope, as CAD programs make them.
  std::vector<Vec3f> fan;
  for (float x = -2; x < 2; x += 0.03F) {
    fan.insert(fan.end(), {{0, -1, -1.5}, {x, -1, -6}, {x + 0.03F, -1, -6}});
  }
  const View view = PerspectiveView(150, 150, 90, 0.5, 50);
  for (const Mesh& mesh : {SoupOf(fan), FloorOf(1, 1.3F, 9)}) {
    const Scene scene = SceneOf({ItemOf(mesh)});
    EXPECT_EQ(Rows(Inked(scene, view)), Rows(Drawn(scene, view).wireframe));
  }
}

TEST(WireframeSwitch, DrawsNoHiddenEdge) {
  const Item wall = ItemOf(RectangleOf(2.5, 2.5, 29.5, 29.5, -1));
  const Item behind = ItemOf(SoupOf({{20, 6, -1.01F}, {27, 6, -1.01F}, {27, 15, -1.01F}}));
  EXPECT_EQ(Rows(Inked(SceneOf({behind, wall}), PixelView(32, 32))),
            Rows(Drawn(SceneOf({wall}), PixelView(32, 32)).wireframe));
}

TEST(WireframeSwitch, KeepsOneInkAlongAnOutlineOnBlack) {
  const auto inks = [](Color surface) {
    Scene scene =
        SceneOf({ItemOf(SoupOf({{2, 3, -1}, {9, 28, -1}, {29, 11, -1}}), {.base_color = surface})});
    scene.background = {0, 0, 0, 1};
    const Frame frame =
        Drawn(scene, PixelView(32, 32), {.shading = Shading::kUnlit, .wireframe = true});
    std::set<int> reds;
    for (size_t i = 0; i < frame.color.pixels.size(); ++i) {
      if (frame.wireframe.pixels[i] != 0) reds.insert(frame.color.pixels[i].r);
    }
    return reds;
  };
  EXPECT_EQ(inks(kWhite), std::set{16});
  EXPECT_EQ(inks({0, 0, 0, 1}), std::set{200});
}

TEST(LinesAndPoints, AreClippedAndDepthTested) {
  const Scene scene = SceneOf(
      {ItemOf(SoupOf({{-1e6, 0.5, -2}, {1e6, 0.5, -2}, {0.5, 1.5, -1}, {8.5, 1.5, 1}},
                     Topology::kLines)),
       ItemOf(SoupOf(
           {{0.5, 2.5, -2}, {1.5, 2.5, -2}, {2.5, 2.5, -0.5}, {4.5, 2.5, 1}, {5.5, 2.5, -20}},
           Topology::kPoints)),
       ItemOf(SoupOf({{1, -50, -1.5}, {1, 50, -1.5}, {5, 0, -1.5}}))});
  EXPECT_EQ(Rows(Drawn(scene, PixelView(7, 3)).triangle_id), "1888811/22222../38588../");
}

TEST(AnyCombination, GivesTheSameFilesOnAnyCpuAloneOrTogether) {
  for (uint32_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    const Scene scene = RandomScene(random);
    const Pipeline pipeline = RandomPipeline(random);
    const View view = RandomView(random);
    Frame together;
    RunWithThreads(1, [&] { together = Drawn(scene, view, pipeline); });
    Renderer renderer(scene, pipeline);
    for (const Output& output : AllOutputs()) {
      if (!output.encode || Has(output.channels, Channel::kGpu)) continue;
      if (output.name == "stages.png" && seed % 12 != 0) continue;
      const std::vector<Isa> isas = SupportedIsas();
      UseIsa(isas[random.Below(static_cast<int>(isas.size()))]);
      RunWithThreads(1 + random.Below(4), [&] {
        EXPECT_TRUE(output.encode({renderer.Draw(view, output.channels), view, scene}) ==
                    output.encode({together, view, scene}))
            << output.name << ", seed " << seed << ", " << IsaName(CurrentIsa());
      });
      UseIsa(isas.back());
    }
  }
}

TEST(Stats, AreTheSameWhetherOrNotDroppedTrianglesAreKept) {
  for (uint32_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    const Scene scene = RandomScene(random);
    Renderer renderer(scene, RandomPipeline(random));
    const View view = RandomView(random);
    const auto fates = [&](Channels channels) {
      const GeometryStats s = renderer.Draw(view, channels).stats;
      EXPECT_EQ(s.non_finite + s.clipped + s.culled + s.no_sample + s.kept, s.triangles);
      return std::array{s.non_finite, s.clipped, s.culled, s.no_sample, s.kept, s.cut};
    };
    EXPECT_EQ(fates(Only(Channel::kClip)), fates(Only(Channel::kDepth))) << seed;
  }
}

}  // namespace
}  // namespace rasterd
