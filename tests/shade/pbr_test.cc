#include <gtest/gtest.h>

#include <cmath>

#include "core/base/parallel.h"
#include "pbr_scenes.h"
#include "tests/support/random.h"

namespace rasterd {
namespace {

using namespace pbr_scenes;

TEST(Pbr, WhiteSurfacesVanishInAFurnace) {
  for (const float metallic : {0.0F, 1.0F}) {
    for (const float roughness : {0.0F, 0.5F, 1.0F}) {
      Material white = {.base_color = kWhite, .metallic = metallic, .roughness = roughness};
      white.clearcoat = roughness;
      white.sheen_color = {roughness, roughness, roughness};
      const std::vector<Item> items = {Solid(Shape::kSphere, white)};
      for (const Scene& scene :
           {Scene{.items = items, .lights = {Ambient(0.5)}, .look = kPlain},
            Scene{.items = items, .look = LitBy({7, 3, {0.5F, 0.5F, 0.5F}})}}) {
        for (const Rgba8 pixel : Draw(scene).pixels) {
          if (pixel.a == 255) {
            ASSERT_NEAR(pixel.g, Code(0.5), 1) << metallic << ' ' << roughness;
          }
        }
      }
    }
  }
}

TEST(Pbr, DiffuseLightIsTheCosineOverPi) {
  EXPECT_NEAR(Middle({Wall(Matte(0.5F))}, {Sun(kPi)}).r, Code(0.5), 0.6);
  EXPECT_NEAR(Middle({Wall(Matte(0.5F))}, {Sun(kPi, {std::sqrt(3), 0, -1})}).r, Code(0.25), 0.6);
  EXPECT_EQ(Middle({Wall(Matte())}, {Sun(kPi, {0, 0, 1})}).r, 0);
}

TEST(Pbr, PointLightsFallWithTheSquareAndSpotsWithTheCone) {
  Light light = {.type = LightType::kPoint, .intensity = kPi, .position = {0, 0, 2}};
  EXPECT_NEAR(Middle({Wall(Matte())}, {light}).r, Code(0.25), 0.6);
  light.position.z = 4;
  EXPECT_NEAR(Middle({Wall(Matte())}, {light}).r, Code(0.0625), 0.6);
  // The cosine off the axis is 0.75, halfway between those of the cones.
  light = {LightType::kSpot, {1, 1, 1}, kPi, {std::sqrt(7), 0, -3}, {0, 0, 1}};
  light.outer_cone_degrees = 60;
  EXPECT_NEAR(Middle({Wall(Matte())}, {light}).r, Code(0.25), 0.6);
  light.outer_cone_degrees = 40;
  EXPECT_EQ(Middle({Wall(Matte())}, {light}).r, 0);
}

TEST(Pbr, HighlightsFollowFresnelAndGgx) {
  // Head on at roughness 0.5, D is 16 / pi and V is 1 / 4. So a light of pi / 4 shows F.
  const auto f0 = [](const Material& material) {
    return Middle({Wall(material)}, {Sun(kPi / 4)}).r;
  };
  EXPECT_NEAR(f0({.base_color = kBlack}), Code(0.04), 0.6);
  EXPECT_NEAR(f0({.base_color = kBlack, .ior = 2}), Code(1.0 / 9), 0.6);
  EXPECT_NEAR(f0({.base_color = kBlack, .specular = 0.5F, .specular_color = {3, 3, 3}}), Code(0.06),
              0.6);
  EXPECT_NEAR(f0({.base_color = {0.7F, 0, 0, 1}, .metallic = 1}), Code(0.7), 0.6);
  EXPECT_NEAR(
      f0({.base_color = kBlack, .specular_color = {0.3F, 0, 0}, .specular_glossiness = true}),
      Code(0.3), 0.6);
  EXPECT_NEAR(
      f0({.base_color = kBlack, .specular = 0, .clearcoat = 1, .clearcoat_roughness = 0.5F}),
      Code(0.04), 0.6);
  // Mirrored at 60 degrees, F is 0.04 + 0.96 / 32 and V is 1 / (2 sqrt(19 / 64)).
  const Item tilted = Placed(Wall({.base_color = kBlack}), Turn({0, 1, 0}, 60));
  EXPECT_NEAR(Middle({tilted}, {Sun(kPi, {-std::sqrt(3), 0, 1})}).r,
              Code(0.07 * 16 * 4 / std::sqrt(19) * 0.5), 0.6);
}

TEST(Pbr, ToneMapsFollowTheirCurves) {
  const auto shown = [](ToneMap tone_map, Vec3f light, double exposure = 1) {
    Look look = kPlain;
    look.tone_map = tone_map;
    look.exposure = exposure;
    return Middle({Wall({.emissive = light})}, {}, look);
  };
  EXPECT_NEAR(shown(ToneMap::kNone, {0.1F, 0, 0}, 3).r, Code(0.3), 0.6);
  EXPECT_NEAR(shown(ToneMap::kNeutral, {0.54F, 0.24F, 0.14F}).g, Code(0.2), 0.6);
  EXPECT_NEAR(shown(ToneMap::kNeutral, {0.04F, 0.04F, 0.04F}).r, Code(0.01), 0.6);
  // The peak of 2 becomes 1 - 0.0576 / 1.48, and 0.1348 of it spills into the other channels.
  EXPECT_NEAR(shown(ToneMap::kNeutral, {2, 0, 0}).r, Code(0.9611), 0.6);
  EXPECT_NEAR(shown(ToneMap::kNeutral, {2, 0, 0}).b, Code(0.9611 * 0.1348), 0.6);
  // 0.6 enters the fitted curve as 1.
  EXPECT_NEAR(shown(ToneMap::kAces, {0.6F, 0.6F, 0.6F}).g, Code(1.02449 / 1.65476), 0.6);
}

TEST(Pbr, UnlitSurfacesAndTheBackgroundKeepTheirColours) {
  const Rgba8 color = {250, 20, 130, 255};
  const Scene scene = {.items = {Solid(Shape::kSphere, Unlit(ColorFromSrgb(color)))},
                       .background = ColorFromSrgb(color),
                       .look = {.exposure = 3, .tone_map = ToneMap::kAces}};
  EXPECT_TRUE(Draw(scene) == Image<Rgba8>(kSide, kSide, color));
}

TEST(Pbr, MagnifiedTexturesAreDecodedBeforeTheyAreFiltered) {
  Image<Rgba8> ramp(2, 1);
  ramp.pixels = {{0, 0, 0, 255}, {255, 255, 255, 255}};
  const Material base = Mapped(Matte(), MapKind::kBaseColor, ramp, ColorSpace::kSrgb);
  EXPECT_NEAR(Middle({Wall(base)}, {Ambient(1)}).r, Code(0.5), 0.6);
  const Material glow =
      Mapped({.emissive = {1, 1, 1}}, MapKind::kEmissive, ramp, ColorSpace::kSrgb);
  EXPECT_NEAR(Middle({Wall(glow)}, {}).r, Code(0.5), 0.6);
}

TEST(Pbr, OcclusionMapsDimOnlyIndirectLightAndUseTheirOwnUvs) {
  Image<Rgba8> halves(2, 1);
  halves.pixels = {{255, 0, 0, 255}, {51, 0, 0, 255}};
  Material material = Mapped(Matte(), MapKind::kOcclusion, halves);
  material.Map(MapKind::kOcclusion).uv_set = 1;
  material.occlusion_strength = 0.5F;
  Mesh mesh = RectangleOf(-1, 1, 1, -1, 0);
  mesh.uvs[1].assign(4, {0.75F, 0.5F});
  EXPECT_NEAR(Middle({ItemOf(mesh, material)}, {Ambient(0.5), Sun(kPi / 4)}).r,
              Code(0.5 * 0.6 + 0.25), 0.6);
}

TEST(Pbr, NormalMapsFollowTheImageWithOrWithoutTangents) {
  // Tilted by 45 degrees towards the image's top right.
  const Material bumpy = Mapped(Matte(), MapKind::kNormal, {1, 1, {191, 191, 217, 255}});
  const auto faces = [&](const Item& item, double x, double y) {
    EXPECT_NEAR(Middle({item}, {Sun(kPi / 2, {-x, -y, -std::sqrt(2)})}).r, Code(0.5), 1);
    EXPECT_LT(Middle({item}, {Sun(kPi / 2, {x, y, -std::sqrt(2)})}).r, 10);
  };
  Mesh mesh = RectangleOf(-1, 1, 1, -1, 0);
  faces(ItemOf(mesh, bumpy), 1, 1);
  faces(Placed(ItemOf(mesh, bumpy), Scaling({-1, 1, 1})), -1, 1);
  faces(Placed(ItemOf(mesh, bumpy), Turn({0, 0, 1}, 90)), -1, 1);
  // From behind, a bump is a dent.
  faces(Placed(ItemOf(mesh, bumpy), Turn({0, 1, 0}, 180)), 1, -1);
  for (Vec2f& uv : mesh.uvs[0]) uv.y = 1 - uv.y;
  faces(ItemOf(mesh, bumpy), 1, -1);
  mesh.normals.assign(4, {0, 0, 1});
  mesh.tangents.assign(4, {-1, 0, 0, -1});
  faces(ItemOf(mesh, bumpy), -1, 1);
}

TEST(Environment, AnImageLightsMirrorsAndTurnsWithUpright) {
  // Red from +X and green from above.
  Image<Vec3f> image(64, 32);
  for (int y = 0; y < 32; ++y) {
    for (int x = 0; x < 64; ++x)
      image.At(x, y) = {x / 16 % 3 != 0 ? 0.8F : 0, y < 16 ? 0.8F : 0, 0};
  }
  Scene scene = {.items = {Solid(Shape::kSphere, Matte())}, .look = LitBy(image)};
  // Half a sky gives (1 + cosine) / 2 of its radiance.
  const double slope = 16 / (kSide / 2.0);
  Rgba8 pixel = Draw(scene).At(kMiddle + 16, kMiddle + 16);
  EXPECT_NEAR(pixel.r, Code(0.4 * (1 + slope)), 1.5);
  EXPECT_NEAR(pixel.g, Code(0.4 * (1 - slope)), 1.5);
  scene.items = {Solid(Shape::kSphere, {.base_color = kWhite, .metallic = 1, .roughness = 0})};
  pixel = Draw(scene).At(kMiddle + 16, kMiddle + 16);
  EXPECT_NEAR(pixel.r, Code(0.8), 2);
  EXPECT_LT(pixel.g, 20);

  scene.items.clear();
  scene.environment_as_background = true;
  scene.upright = Turn({0, 0, 1}, 90);
  const Image<Rgba8> sky = Draw(scene, Perspective(kSide));
  const auto bright = static_cast<uint8_t>(std::lround(Code(0.8)));
  EXPECT_TRUE((sky.At(0, 0) == Rgba8{bright, bright, 0, 255}));
  EXPECT_TRUE((sky.At(kSide - 1, kSide - 1) == Rgba8{0, 0, 0, 255}));
}

TEST(Environment, TheStudioShowsMetalsAndTellsFacesApartFromAnySide) {
  for (const double elevation : {-25, 25}) {
    for (const double azimuth : {45, 135, 225, 315}) {
      View view = Orthographic();
      view.view = view.view * Turn({1, 0, 0}, elevation) * Turn({0, 1, 0}, azimuth);
      const Image<Rgba8> grey = Draw({{Solid(Shape::kCube, {}, {})}}, view);
      EXPECT_GT(grey.At(kMiddle - 10, kMiddle).g, grey.At(kMiddle + 10, kMiddle).g + 20);
      const Material steel = {.base_color = {0.6F, 0.6F, 0.6F, 1}, .metallic = 1, .roughness = 0};
      std::vector<int> shades;
      for (const Rgba8 pixel : Draw({{Solid(Shape::kSphere, steel)}}, view).pixels) {
        if (pixel.a == 255) shades.push_back(pixel.g);
      }
      // Most of it is light, and its darks and highlights make it read as metal.
      std::ranges::sort(shades);
      EXPECT_GT(shades[shades.size() / 2], 80);
      EXPECT_LT(shades.front(), 50);
      EXPECT_GT(shades.back(), 230);
    }
  }
}

Material Glass(float thickness = 0) {
  return {.base_color = kWhite, .roughness = 0, .transmission = 1, .thickness = thickness};
}

TEST(Glass, TintsAndAbsorbsWhatIsBehindIt) {
  const Item behind = Wall(Unlit({0.5F, 0.5F, 0.5F, 1}), -1);
  Material glass = Glass(0.5F);
  glass.specular = 0;
  glass.base_color.r = 0.5F;
  glass.attenuation_color = {1, 0.5F, 1};
  glass.attenuation_distance = 0.5F;
  const Rgba8 pixel = Middle({Placed(Wall(glass), Scaling({2, 2, 2})), behind}, {});
  EXPECT_NEAR(pixel.r, Code(0.25), 1);
  EXPECT_NEAR(pixel.g, Code(0.125), 1);
  EXPECT_NEAR(pixel.b, Code(0.5), 1);
  EXPECT_EQ(pixel.a, 255);
}

TEST(Glass, BendsRaysBySnellsLaw) {
  // At 45 degrees the ray turns by 16.87, so one unit of glass shifts it by 0.290.
  for (const float thickness : {0.0F, 1.0F}) {
    const Scene scene = {.items = {Placed(Wall(Glass(thickness)), Turn({0, 1, 0}, 45)),
                                   ItemOf(RectangleOf(0, 1, 1, -1, -4), Unlit(kWhite))},
                         .background = kBlack,
                         .look = kPlain};
    const Image<Rgba8> image = Draw(scene, Orthographic(200));
    const int edge = thickness == 0 ? 100 : 129;
    EXPECT_LT(image.At(edge - 2, 100).g, 20);
    EXPECT_GT(image.At(edge + 1, 100).g, 235);
  }
}

TEST(Glass, IsPartlyTransparentOverNothing) {
  const Rgba8 pixel = Middle({Solid(Shape::kSphere, Glass(1))}, {}, {});
  EXPECT_GT(pixel.a, 60);
  EXPECT_LT(pixel.a, 160);
  EXPECT_GT(pixel.g, 100);
}

// Two walls that meet at a right angle down the middle of the view.
std::vector<Item> Corner(double scale = 1) {
  const Mat4 size = Scaling({scale, scale, scale});
  return {Placed(Wall(Matte()), size * Turn({0, 1, 0}, 45)),
          Placed(Wall(Matte()), size * Turn({0, 1, 0}, -45))};
}

Image<Rgba8> Occluded(std::vector<Item> items, const View& view, const Light& light = Ambient(0.5),
                      bool occlusion = true) {
  Scene scene = {.items = std::move(items), .lights = {light}, .look = kPlain};
  scene.look.ambient_occlusion = occlusion;
  return Draw(scene, view);
}

TEST(Occlusion, DarkensACornerAtAnyScaleAndOnlyItsIndirectLight) {
  for (const View& view : {Orthographic(256), Perspective(256)}) {
    const Image<Rgba8> image = Occluded(Corner(), view);
    EXPECT_LT(image.At(126, 128).g, Code(0.4));
    EXPECT_GT(image.At(126, 128).g, Code(0.2));
    EXPECT_NEAR(image.At(60, 128).g, Code(0.5), 0.6);
    for (int y = 0; y < 256; ++y) ASSERT_NEAR(image.At(122, y).g, image.At(122, 128).g, 3) << y;
    EXPECT_TRUE(Occluded(Corner(), view, Sun(2)) == Occluded(Corner(), view, Sun(2), false));
    for (const double scale : {1e-9, 1e9}) {
      const Mat4 grow = Scaling({scale, scale, scale});
      const Mat4 shrink = *Inverse(grow);
      const View scaled = {256, 256, grow * view.view * shrink, view.projection * shrink};
      EXPECT_LE(LargestDifference(Occluded(Corner(scale), scaled), image), 2) << scale;
    }
  }
}

TEST(Occlusion, LeavesFlatAndConvexSurfacesAndDistantBackgroundsAlone) {
  const Mat4 askew = Turn(Normalize(Vec3{1, 2, 0}), 50);
  const std::vector<std::vector<Item>> scenes = {
      {Placed(Wall(Matte()), Turn({1, 0, 0}, -80))},
      {Solid(Shape::kSphere, Matte())},
      {Solid(Shape::kCube, Matte(), askew), Wall(Matte(), -2)}};
  for (const View& view : {Orthographic(256), Perspective(256)}) {
    for (size_t i = 0; i < scenes.size(); ++i) {
      EXPECT_LE(LargestDifference(Occluded(scenes[i], view),
                                  Occluded(scenes[i], view, Ambient(0.5), false)),
                2)
          << i;
    }
  }
}

TEST(Shadow, LiesUnderTheModelInTheColourImageOnly) {
  Scene scene = {.items = {Solid(Shape::kSphere, {}, {})}, .look = {.shadow = true}};
  View view = Orthographic(200);
  view.view = view.view * Turn({1, 0, 0}, 20);
  Renderer renderer(scene, {});
  const Frame& frame = renderer.Draw(view, Only(Channel::kColor) | Only(Channel::kDepth));
  const Rgba8 shadow = frame.color.At(100, 152);
  EXPECT_EQ(shadow.g, 0);
  EXPECT_GT(shadow.a, 40);
  EXPECT_LT(frame.color.At(100, 162).a, shadow.a);
  EXPECT_EQ(frame.depth.At(100, 152), 0);
  EXPECT_EQ(frame.color.At(100, 40).a, 0);

  scene.background = ColorFromSrgb({200, 100, 50, 255});
  const Image<Rgba8> on_color = Draw(scene, view);
  EXPECT_TRUE((on_color.At(100, 40) == Rgba8{200, 100, 50, 255}));
  EXPECT_NEAR(on_color.At(100, 152).r, Code(scene.background.r * (1 - shadow.a / 255.0)), 1);
  view.view = view.view * Turn({1, 0, 0}, -40);
  EXPECT_TRUE((Draw(scene, view).At(100, 152) == Rgba8{200, 100, 50, 255}));
}

// Every feature at once, with random maps.
Scene Everything() {
  Random random(1);
  Image<Rgba8> noise(24, 24);
  const auto code = [&] { return static_cast<uint8_t>(random.Below(256)); };
  for (Rgba8& texel : noise.pixels) texel = {code(), code(), code(), code()};
  Material rich = {.metallic = 1, .roughness = 1, .emissive = {0.2F, 0, 0}, .clearcoat = 1};
  rich.sheen_color = {0.5F, 0.2F, 1};
  rich.sheen_roughness = 1;
  rich.iridescence = rich.anisotropy = rich.diffuse_transmission = rich.thickness = 1;
  rich.anisotropy_direction = {0.6F, 0.8F};
  rich.attenuation_distance = 1;
  rich.attenuation_color = {1, 0.5F, 0.2F};
  for (size_t kind = 0; kind < rich.maps.size(); ++kind) {
    rich = Mapped(rich, static_cast<MapKind>(kind), noise);
  }
  Material frosted = Glass(0.5F);
  frosted.roughness = 0.3F;
  return {.items = {Solid(Shape::kTorus, rich), Solid(Shape::kCube, {}, Turn({1, 0, 0}, 30)),
                    Solid(Shape::kSphere, frosted, Translation({0.5, 0.3, 1}))},
          .lights = {Sun(1), {.type = LightType::kSpot, .position = {0, 1, 2}}},
          .look = {.shadow = true}};
}

TEST(Pbr, BytesDependOnNeitherCpuNorThreadsNorOtherOutputs) {
  Scene scene = Everything();
  View view = Perspective(211);
  view.view = view.view * Turn({1, 0, 0}, 25);
  for (const bool from_image : {false, true}) {
    if (from_image) {
      Image<Vec3f> sky(9, 5, {0.2F, 0.4F, 0.6F});
      sky.At(3, 1) = {50, 40, 30};
      scene.look = LitBy(sky);
      scene.look.tone_map = ToneMap::kAces;
      scene.environment_as_background = true;
    }
    Image<Rgba8> expected;
    RunWithThreads(1, [&] { expected = Draw(scene, view); });
    EXPECT_TRUE(Draw(scene, view, Channels().set()) == expected);
    ForEachIsa([&](const std::string& isa) { EXPECT_TRUE(Draw(scene, view) == expected) << isa; });
  }
}

}  // namespace
}  // namespace rasterd
