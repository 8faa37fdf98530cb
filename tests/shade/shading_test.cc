#include <gtest/gtest.h>

#include <cmath>

#include "core/output/renderer.h"
#include "core/scene/default_lights.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"

namespace rasterd {

void PrintTo(const Rgba8& pixel, std::ostream* out) {
  *out << +pixel.r << ',' << +pixel.g << ',' << +pixel.b << ',' << +pixel.a;
}

namespace {

constexpr Pipeline kUnlit = {.shading = Shading::kUnlit};

Image<Rgba8> Draw(const Scene& scene, const View& view, const Pipeline& pipeline) {
  return Renderer(scene, pipeline).Draw(view, Only(Channel::kColor)).color;
}

Material Textured(const Image<Rgba8>& image, Sampler sampler = {}) {
  Material material{.base_color = kWhite};
  TextureMap& map = material.Map(MapKind::kBaseColor);
  map.texture = std::make_shared<const Texture>(MakeTexture(image, ColorSpace::kSrgb));
  map.sampler = sampler;
  return material;
}

Image<Rgba8> Noise(int width, int height) {
  Random random(width);
  Image<Rgba8> image(width, height);
  const auto code = [&] { return static_cast<uint8_t>(random.Below(256)); };
  for (Rgba8& texel : image.pixels) texel = {code(), code(), code(), 255};
  return image;
}

Item Blended(Mesh mesh, Color color) {
  return ItemOf(std::move(mesh), {.base_color = color, .alpha_mode = AlphaMode::kBlend});
}

int CodeOf(double linear) { return static_cast<int>(std::lround(255 * LinearToSrgb(linear))); }

TEST(Shading, UnlitWritesEveryCodeAsGivenOnEdgesToo) {
  Scene scene;
  const auto color = [](int i) {
    return Rgba8{static_cast<uint8_t>(i), static_cast<uint8_t>(255 - i),
                 static_cast<uint8_t>(i * 7), 255};
  };
  for (int i = 0; i < 256; ++i) {
    const auto x = static_cast<float>(i);
    scene.items.push_back(
        ItemOf(RectangleOf(x, 0, x + 1, 1.25F, -1), {.base_color = ColorFromSrgb(color(i))}));
  }
  ForEachIsa([&](const std::string& isa) {
    const Image<Rgba8> image = Draw(scene, PixelView(256, 3), kUnlit);
    for (int i = 0; i < 256; ++i) {
      Rgba8 expected = color(i);
      ASSERT_EQ(image.At(i, 0), expected) << isa;
      expected.a = 64;
      ASSERT_EQ(image.At(i, 1), expected) << isa;
      ASSERT_EQ(image.At(i, 2), Rgba8{}) << isa;
    }
  });
}

TEST(Shading, EdgesResolveInLinearLight) {
  Scene scene{.background = {0, 0, 0, 1}};
  scene.items = {ItemOf(RectangleOf(0, 0, 1.5F, 4, -1), {.base_color = kWhite})};
  for (const Antialias antialias : {Antialias::kMsaa4, Antialias::kSsaa4}) {
    const auto image =
        Draw(scene, PixelView(100, 4), {.antialias = antialias, .shading = Shading::kUnlit});
    EXPECT_EQ(image.At(1, 1), (Rgba8{188, 188, 188, 255}));
    EXPECT_EQ(image.At(2, 1), (Rgba8{0, 0, 0, 255}));
    EXPECT_EQ(image.At(99, 1), (Rgba8{0, 0, 0, 255}));
  }
}

TEST(Shading, LambertIsBaseColorTimesAmbientPlusCosinesOnBothSides) {
  Scene scene;
  scene.lights = {{.intensity = 0.125},
                  {LightType::kDirectional, {1, 0.5F, 0}, 0.75, {0, 4, -3}},
                  {LightType::kDirectional, {1, 1, 1}, 9, {0, 0, 1}}};
  const Material material = {.base_color = {0.8F, 0.6F, 0.4F, 1}};
  scene.items = {ItemOf(RectangleOf(-2, 2, 0, -2, -1), material),
                 ItemOf(RectangleOf(2, 2, 0, -2, -1), material)};
  for (const Shading shading : {Shading::kLambert, Shading::kVertex}) {
    const auto image = Draw(scene, PerspectiveView(8, 8, 90, 0.5, 2), {.shading = shading});
    for (const Rgba8 pixel : image.pixels) {
      ASSERT_EQ(pixel.r, CodeOf(0.8 * (0.125 + 0.75 * 0.6)));
      ASSERT_EQ(pixel.g, CodeOf(0.6 * (0.125 + 0.75 * 0.5 * 0.6)));
      ASSERT_EQ(pixel.b, CodeOf(0.4 * 0.125));
    }
  }
}

TEST(Shading, ColorsArePerspectiveCorrectOnATriangleThatTheNearPlaneCuts) {
  // A floor one unit below the eye, from 2 behind it to 10 in front, where red rises from 0 to 1.
  Mesh floor = SoupOf({{-50, -1, 2}, {50, -1, 2}, {0, -1, -10}});
  floor.colors = {{0, 0, 0, 1}, {0, 0, 0, 1}, {1, 0, 0, 1}};
  Scene scene;
  scene.items = {ItemOf(floor, {.base_color = kWhite})};
  const Image<Rgba8> image = Draw(scene, PerspectiveView(64, 64, 90, 0.1, 20), kUnlit);
  for (int y = 36; y < 64; ++y) {
    EXPECT_NEAR(image.At(32, y).r, 255 * LinearToSrgb((32 / (y + 0.5 - 32) + 2) / 12), 0.65) << y;
  }
}

TEST(Texturing, OneTexelToAPixelGivesTheImageBack) {
  const Image<Rgba8> noise = Noise(67, 41);
  Scene scene;
  scene.items = {ItemOf(RectangleOf(0, 0, 67, 41, -1), Textured(noise))};
  ForEachIsa([&](const std::string& isa) {
    for (const Filter filter : {Filter::kNearest, Filter::kBilinear, Filter::kTrilinear}) {
      EXPECT_TRUE(Draw(scene, PixelView(67, 41), {.filter = filter, .shading = Shading::kUnlit}) ==
                  noise)
          << isa;
    }
  });
}

int WrapTexel(int at, int size, Wrap wrap) {
  if (wrap == Wrap::kClamp) return std::clamp(at, 0, size - 1);
  const int folded = (at + 8 * size) % (2 * size);
  return wrap == Wrap::kMirror && folded >= size ? 2 * size - 1 - folded : folded % size;
}

TEST(Texturing, BilinearFollowsTheIntegerFormulaInEachWrapMode) {
  const Image<Rgba8> noise = Noise(4, 4);
  // 16 pixels to a texel, from one image before the texture to two after it.
  Mesh mesh = RectangleOf(0, 0, 256, 256, -1);
  for (Vec2f& uv : mesh.uvs[0]) uv = {4 * uv.x - 1, 4 * uv.y - 1};
  for (const Wrap wrap : {Wrap::kRepeat, Wrap::kClamp, Wrap::kMirror}) {
    Scene scene;
    scene.items = {ItemOf(mesh, Textured(noise, {wrap, wrap}))};
    const Image<Rgba8> image = Draw(scene, PixelView(256, 256), kUnlit);
    int worst = 0;
    for (int i = 0; i < 256 * 256; i += 3) {
      const int s = i % 256 * 16 + 8 - 128 - 1024;
      const int t = i / 256 * 16 + 8 - 128 - 1024;
      const auto texel = [&](int dx, int dy) {
        return noise.At(WrapTexel((s >> 8) + dx, 4, wrap), WrapTexel((t >> 8) + dy, 4, wrap)).g;
      };
      const int a = s & 255;
      const int b = t & 255;
      const int both = (a * b + 128) >> 8;
      const int sum = (256 - a - b + both) * texel(0, 0) + (a - both) * texel(1, 0) +
                      (b - both) * texel(0, 1) + both * texel(1, 1);
      worst = std::max(worst, std::abs(image.pixels[i].g - ((sum + 128) >> 8)));
    }
    EXPECT_EQ(worst, 0) << static_cast<int>(wrap);
  }
}

TEST(Texturing, TrilinearBlendsTheTwoLevelsAroundTheFootprint) {
  // Each level is one grey, of 40 times its number.
  Texture texture = MakeTexture(Image<Rgba8>(48, 48, {}), ColorSpace::kSrgb);
  for (int level = 0; level < texture.levels; ++level) {
    const auto grey = static_cast<uint8_t>(40 * level);
    std::fill(texture.texels.begin() + texture.level_start[level], texture.texels.end(),
              Rgba8{grey, grey, grey, 255});
  }
  Material material{.base_color = kWhite};
  material.Map(MapKind::kBaseColor).texture = std::make_shared<const Texture>(texture);
  for (const float size : {96.0F, 48.0F, 32.0F, 16.0F, 12.0F, 5.0F}) {
    Scene scene;
    scene.items = {ItemOf(RectangleOf(0, 0, size, 96, -1), material)};
    EXPECT_NEAR(Draw(scene, PixelView(8, 8), kUnlit).At(2, 5).r,
                40 * std::max(0.0, std::log2(48.0 / size)), 0.7)
        << size;
    EXPECT_EQ(
        Draw(scene, PixelView(8, 8), {.filter = Filter::kBilinear, .shading = Shading::kUnlit})
            .At(2, 5)
            .r,
        0);
  }
}

TEST(Texturing, CoordinatesThatAreNotFiniteStayInsideTheTexture) {
  Mesh mesh = RectangleOf(0, 0, 20, 20, -1);
  mesh.uvs[0] = {{NAN, 0}, {3e38F, -INFINITY}, {-1e20F, 1}, {1, 0}};
  Scene scene;
  scene.items = {ItemOf(mesh, Textured(Image<Rgba8>(5, 3, {9, 80, 200, 255})))};
  ForEachIsa([&](const std::string& isa) {
    EXPECT_TRUE(Draw(scene, PixelView(20, 20), kUnlit) == Image<Rgba8>(20, 20, {9, 80, 200, 255}))
        << isa;
  });
}

TEST(Layers, BlendByDepthWhateverTheDrawingOrder) {
  const std::array items = {Blended(RectangleOf(0, 0, 9, 9, -1), {1, 0, 0, 0.5F}),
                            Blended(RectangleOf(0, 0, 9, 9, -2), {0, 1, 0, 0.5F}),
                            ItemOf(RectangleOf(0, 0, 4, 9, -3), {.base_color = {0, 0, 1, 1}}),
                            Blended(RectangleOf(0, 0, 4, 9, -4), {1, 1, 1, 0.5F})};
  std::array order = {0, 1, 2, 3};
  do {
    Scene scene;
    for (const int i : order) scene.items.push_back(items[i]);
    const Image<Rgba8> image = Draw(scene, PixelView(9, 9), kUnlit);
    for (int y = 0; y < 9; ++y) {
      ASSERT_EQ(image.At(2, y), (Rgba8{188, 137, 137, 255}));
      ASSERT_EQ(image.At(6, y), (Rgba8{213, 156, 0, 191}));
    }
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST(Layers, CrossingSurfacesChangeOrderWhereTheyCross) {
  Mesh slanted = RectangleOf(0, 0, 8, 8, -1);
  slanted.positions[2].z = slanted.positions[3].z = -3;
  Scene scene{.background = {0, 0, 0, 1}};
  scene.items = {Blended(slanted, {1, 0, 0, 0.5F}),
                 Blended(RectangleOf(0, 0, 8, 8, -2), {0, 1, 0, 0.5F})};
  const Image<Rgba8> image = Draw(scene, PixelView(8, 8), kUnlit);
  EXPECT_EQ(image.At(3, 2), (Rgba8{188, 137, 0, 255}));
  EXPECT_EQ(image.At(4, 2), (Rgba8{137, 188, 0, 255}));
}

TEST(Layers, ManyCrossingSurfacesCompositeAsEachSampleSortedAlone) {
  Random random(3);
  Scene scene{.background = {0, 0, 0, 1}};
  std::vector<std::array<double, 3>> sheets;  // depth at the left and the right, and red
  for (int i = 0; i < 9; ++i) {
    sheets.push_back({random.Between(1, 9), random.Between(1, 9), random.Between(0, 1)});
    Mesh mesh = RectangleOf(0, 0, 12, 5, static_cast<float>(-sheets[i][0]));
    mesh.positions[2].z = mesh.positions[3].z = static_cast<float>(-sheets[i][1]);
    scene.items.push_back(Blended(mesh, {static_cast<float>(sheets[i][2]), 0, 0, 0.3F}));
  }
  // Drawn last, it hides the sheets that lie behind it.
  scene.items.push_back(ItemOf(RectangleOf(0, 0, 12, 5, -6),
                               {.base_color = {0, 0, 0, 1}, .alpha_mode = AlphaMode::kMask}));
  const auto red_at = [&](double x) {
    const auto depth = [&](const auto& sheet) { return sheet[0] + (sheet[1] - sheet[0]) * x / 12; };
    std::ranges::sort(sheets, [&](const auto& a, const auto& b) { return depth(a) > depth(b); });
    double red = 0;
    for (const auto& sheet : sheets) red = depth(sheet) < 6 ? 0.7 * red + 0.3 * sheet[2] : 0;
    return red;
  };
  ForEachIsa([&](const std::string& isa) {
    const Image<Rgba8> image = Draw(scene, PixelView(12, 5), kUnlit);
    for (int i = 0; i < 60; ++i) {
      double sum = 0;
      for (const double offset : {2, 6, 10, 14}) sum += red_at(i % 12 + offset / 16);
      ASSERT_NEAR(image.pixels[i].r, 255 * LinearToSrgb(sum / 4), 0.7) << isa << ", pixel " << i;
    }
  });
}

TEST(Layers, LaterOfTwoEqualSurfacesIsOnTopBesideAnOpaqueEdge) {
  Mesh slanted = RectangleOf(0, 0, 8, 8, -2);
  slanted.positions[2].z = slanted.positions[3].z = -3;
  Scene scene{.background = {0, 0, 0, 1}};
  // The mask hides the nearest samples of some blocks, and is drawn between the two.
  scene.items = {Blended(slanted, {1, 0, 0, 0.5F}),
                 ItemOf(RectangleOf(0, 0, 3, 8, -1), {.alpha_mode = AlphaMode::kMask}),
                 Blended(slanted, {0, 1, 0, 0.5F})};
  ForEachIsa([&](const std::string& isa) {
    const Image<Rgba8> image = Draw(scene, PixelView(8, 8), kUnlit);
    for (int x = 3; x < 8; ++x) EXPECT_EQ(image.At(x, 4), (Rgba8{137, 188, 0, 255})) << isa << x;
  });
}

TEST(Layers, MaskShowsWhatIsBehindItsHolesInColorAndInData) {
  Image<Rgba8> holes(2, 1, {255, 0, 0, 130});
  holes.At(1, 0).a = 120;
  Material material = Textured(holes, {.magnify = TexelFilter::kNearest});
  material.alpha_mode = AlphaMode::kMask;
  Scene scene;
  scene.items = {ItemOf(RectangleOf(0, 0, 8, 8, -1), material),
                 ItemOf(RectangleOf(0, 0, 8, 8, -3), {.base_color = {0, 0, 1, 1}})};
  Renderer renderer(scene, kUnlit);
  const Frame& frame =
      renderer.Draw(PixelView(8, 8), Only(Channel::kColor) | Only(Channel::kDepth));
  EXPECT_EQ(frame.color.At(3, 3), (Rgba8{255, 0, 0, 255}));
  EXPECT_EQ(frame.color.At(4, 3), (Rgba8{0, 0, 255, 255}));
  EXPECT_EQ(frame.depth.At(3, 3), 1);
  EXPECT_EQ(frame.depth.At(4, 3), 3);
}

// A rectangle whose depth changes from left to right.
Mesh RampOf(float width, float left_z, float right_z) {
  Mesh mesh = RectangleOf(0, 0, width, width, left_z);
  mesh.positions[2].z = mesh.positions[3].z = right_z;
  return mesh;
}

Color RandomColor(Random& random, double most_alpha) {
  const auto up_to = [&](double most) { return static_cast<float>(random.Between(0, most)); };
  return {up_to(1), up_to(1), up_to(1), up_to(most_alpha)};
}

TEST(Blending, HundredsOfCrossingLayersAreInOrderOnEachSide) {
  Random random(1);
  Scene crossing;
  Scene as_on_left;
  Scene as_on_right;
  for (int i = 0; i < 300; ++i) {
    // Each depth comes twice, and then the later is on top.
    const float offset = static_cast<float>(i * 7 % 150) / 64;
    const Color color = RandomColor(random, 0.02);
    crossing.items.push_back(Blended(RampOf(4, -8 - offset, -8 + offset), color));
    as_on_left.items.push_back(Blended(RampOf(4, -8 - offset, -8 - offset), color));
    as_on_right.items.push_back(Blended(RampOf(4, -8 + offset, -8 + offset), color));
  }
  const Pipeline pipeline = {.antialias = Antialias::kNone, .shading = Shading::kUnlit};
  ForEachIsa([&](const std::string& isa) {
    const Image<Rgba8> image = Draw(crossing, PixelView(4, 4), pipeline);
    ASSERT_NE(image.At(0, 1), image.At(3, 1));
    EXPECT_EQ(image.At(0, 1), Draw(as_on_left, PixelView(4, 4), pipeline).At(0, 1)) << isa;
    EXPECT_EQ(image.At(3, 1), Draw(as_on_right, PixelView(4, 4), pipeline).At(3, 1)) << isa;
  });
}

TEST(Blending, ATileWithTooManyLayersToHoldEqualsASmallerOneThatHoldsThem) {
  for (const Antialias antialias : {Antialias::kMsaa4, Antialias::kSsaa4, Antialias::kNone}) {
    Random random(2);
    const auto z = [&] { return static_cast<float>(-random.Between(1, 15)); };
    Material mask = Textured(Noise(4, 4));
    mask.alpha_mode = AlphaMode::kMask;
    Scene scene;
    for (int i = 0; i < 6000; ++i) {
      const float left = z();
      Mesh mesh = RampOf(i % 2 == 0 ? 100 : 300, left, i % 16 == 0 ? z() : left);
      if (i % 5 == 0) mesh.colors = {kWhite, kWhite, RandomColor(random, 1), kWhite};
      scene.items.push_back(Blended(mesh, RandomColor(random, 0.002)));
    }
    scene.items.insert(scene.items.begin() + 5000, ItemOf(RectangleOf(3, 1, 9, 3, -7), mask));
    scene.items.push_back(Blended(SoupOf({{0, 0, -1}, {60, 7, -2}}, Topology::kLines), kWhite));
    const Pipeline pipeline = {.antialias = antialias, .shading = Shading::kUnlit};
    // One row of 16 blocks holds too many already, and a row of eight does not.
    const int side = antialias == Antialias::kNone ? 4 : 2;
    const Image<Rgba8> whole = Draw(scene, PixelView(16 * side, 2 * side), pipeline);
    for (const auto& [columns, rows] : {std::pair(8, 1), std::pair(4, 2)}) {
      const Image<Rgba8> part = Draw(scene, PixelView(columns * side, rows * side), pipeline);
      for (int y = 0; y < part.height; ++y) {
        for (int x = 0; x < part.width; ++x)
          ASSERT_EQ(whole.At(x, y), part.At(x, y)) << x << ", " << y;
      }
    }
    EXPECT_GT(whole.At(16 * side - 1, 0).a, 200);
  }
}

TEST(Blending, TooManyLayersInOnePartOfATileLeaveTheRestAsItIs) {
  Scene scene = {.items = {ItemOf(RectangleOf(0, 0, 32, 32, -8)),
                           Blended(RectangleOf(0, 0, 32, 32, -9), {0, 1, 0, 0.5}),
                           Blended(RectangleOf(0, 0, 32, 32, -7), {1, 0, 0, 0.5})}};
  const Image<Rgba8> before = Draw(scene, PixelView(32, 32), kUnlit);
  scene.items.insert(scene.items.end(), 600,
                     Blended(RectangleOf(0, 0, 32, 16, -1), {0, 0, 1, 0.5}));
  const Image<Rgba8> after = Draw(scene, PixelView(32, 32), kUnlit);
  EXPECT_EQ(after.At(9, 15), (Rgba8{0, 0, 255, 255}));
  EXPECT_TRUE(std::equal(after.Row(16), after.Row(32), before.Row(16)));
}

TEST(Lambert, DefaultLightsTakeThePlaceOfTheScenesAndTurnWithEachView) {
  Scene scene = {.items = {ItemOf(RectangleOf(-9, 9, 9, -9, -3))}};
  Scene by_default = scene;
  by_default.lights = {{.intensity = 9}};
  by_default.default_lights = true;
  const Pipeline pipeline = {.shading = Shading::kLambert};
  Renderer renderer(by_default, pipeline);
  for (const double turn : {0.0, 0.3}) {
    View view = PerspectiveView(16, 16, 40, 1, 20);
    view.view = Rotation({0, turn, 0, 1});
    scene.lights = DefaultLights(view, scene.upright);
    const Image<Rgba8> expected = Renderer(scene, pipeline).Draw(view, Only(Channel::kColor)).color;
    ASSERT_EQ(expected.At(8, 8).a, 255);
    EXPECT_TRUE(renderer.Draw(view, Only(Channel::kColor)).color == expected) << turn;
  }
}

}  // namespace
}  // namespace rasterd
