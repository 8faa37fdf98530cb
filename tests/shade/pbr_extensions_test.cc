// The expected values come from the formulas of the extensions' specifications, in doubles.
#include <gtest/gtest.h>

#include "pbr_scenes.h"

namespace rasterd {
namespace {

using namespace pbr_scenes;

constexpr Vec3 kToEye = {0, 0, 1};

double Square(double x) { return x * x; }
double Lerp(double a, double b, double t) { return a + (b - a) * t; }
double Fresnel(double f0, double cosine) { return Lerp(f0, 1, std::pow(1 - cosine, 5)); }

Vec3 Sensitivity(double nanometres, Vec3 shift) {
  const double phase = 2 * kPi * nanometres * 1e-9;
  const auto bell = [&](double height, double place, double variance, double its_shift) {
    return height * std::sqrt(2 * kPi * variance) * std::cos(place * phase + its_shift) *
           std::exp(-phase * phase * variance) / 1.0685e-7;
  };
  const Vec3 xyz = {
      bell(5.4856e-13, 1.6810e6, 4.3278e9, shift.x) + bell(9.7470e-14, 2.2399e6, 4.5282e9, shift.x),
      bell(4.4201e-13, 1.7953e6, 9.3046e9, shift.y), bell(5.2481e-13, 2.2084e6, 6.6121e9, shift.z)};
  return {Dot(xyz, {3.2404542, -1.5371385, -0.4985314}),
          Dot(xyz, {-0.9692660, 1.8760108, 0.0415560}),
          Dot(xyz, {0.0556434, -0.2040259, 1.0572252})};
}

Vec3 FilmFresnel(double ior, Vec3 f0, double nanometres, double cosine) {
  const double inner = std::sqrt(1 - (1 - cosine * cosine) / Square(ior));
  const double r12 = Fresnel(Square((ior - 1) / (ior + 1)), cosine);
  Vec3 base;
  Vec3 shift;
  for (int c = 0; c < 3; ++c) {
    base[c] = (1 + std::sqrt(f0[c] + 1e-4)) / (1 - std::sqrt(f0[c] + 1e-4));
    shift[c] = base[c] < ior ? 2 * kPi : kPi;
  }
  Vec3 sum;
  for (int c = 0; c < 3; ++c) {
    const double r23 = Fresnel(Square((base[c] - ior) / (base[c] + ior)), inner);
    const double r123 = std::clamp(r12 * r23, 1e-5, 0.9999);
    const double rs = Square(1 - r12) * r23 / (1 - r123);
    sum[c] = r12 + rs;
    for (const double m : {1, 2}) {
      sum[c] += (rs - (1 - r12)) * std::pow(r123, m / 2) * 2 *
                Sensitivity(m * 2 * ior * nanometres * inner, shift * m)[c];
    }
    sum[c] = std::max(sum[c], 0.0);
  }
  return sum;
}

// What the middle of a wall shows that has been turned by `turn`, under a sun of intensity 1.
Vec3 Expected(const Material& m, const Mat4& turn, Vec3 l) {
  const Vec3 n = TransformDirection(turn, {0, 0, 1});
  const Vec3 t = TransformDirection(turn, {m.anisotropy_direction.x, m.anisotropy_direction.y, 0});
  const Vec3 b = Cross(n, t);
  const bool behind = Dot(n, l) < 0;
  if (behind) l = l - n * (2 * Dot(n, l));
  const Vec3 h = Normalize(l + kToEye);
  const double ab = Square(m.roughness);
  const double at = Lerp(ab, 1, Square(m.anisotropy));
  const double d =
      1 /
      (kPi * at * ab * Square(Square(Dot(h, t) / at) + Square(Dot(h, b) / ab) + Square(Dot(h, n))));
  const auto span = [&](Vec3 v) { return Length(Vec3{at * Dot(t, v), ab * Dot(b, v), Dot(n, v)}); };
  const double lobe = behind ? 0 : d * 0.5 / (Dot(n, l) * span(kToEye) + n.z * span(l));

  const Vec3 base = {m.base_color.r, m.base_color.g, m.base_color.b};
  const auto reflectance = [&](Vec3 f0) {
    const Vec3 film = FilmFresnel(m.iridescence_ior, f0, m.iridescence_most_thickness, n.z);
    Vec3 mixed;
    for (int c = 0; c < 3; ++c) mixed[c] = Lerp(Fresnel(f0[c], h.z), film[c], m.iridescence);
    return mixed;
  };
  const Vec3 gloss = reflectance({0.04, 0.04, 0.04});
  const Vec3 scattered = behind
                             ? Widen(m.diffuse_transmission_color) * double{m.diffuse_transmission}
                             : base * (1.0 - m.diffuse_transmission);
  const Vec3 dielectric =
      scattered * ((1 - std::max({gloss.x, gloss.y, gloss.z})) / kPi) + gloss * lobe;
  return (dielectric * (1.0 - m.metallic) + reflectance(base) * (lobe * m.metallic)) * Dot(n, l);
}

void ExpectColor(Rgba8 pixel, Vec3 light, double tolerance = 0.7) {
  EXPECT_NEAR(pixel.r, Code(std::min(light.x, 1.0)), tolerance);
  EXPECT_NEAR(pixel.g, Code(std::min(light.y, 1.0)), tolerance);
  EXPECT_NEAR(pixel.b, Code(std::min(light.z, 1.0)), tolerance);
}

// `plain` has the values that the maps of `drawn` give.
void ExpectFollowsFormulas(const Material& drawn, const Material& plain) {
  for (const double tilt : {0, 25, 60}) {
    const Mat4 turn = Turn(Normalize(Vec3{1, 2, 0}), tilt);
    for (const Vec3 in_wall : {Vec3{0, 0, 1}, {1, 0.5, 2}, {-0.5, 1, 2}, {2, -1, 1}, {1, 1, -2}}) {
      const Vec3 l = Normalize(TransformDirection(turn, in_wall));
      SCOPED_TRACE(testing::Message() << tilt << " degrees, light " << in_wall.x);
      ExpectColor(Middle({Placed(Wall(drawn), turn)}, {Sun(1, -l)}), Expected(plain, turn, l));
    }
  }
}

constexpr Color kCopper = {0.7F, 0.3F, 0.02F, 1};

TEST(Iridescence, FollowsItsFormulasOverDielectricsAndMetals) {
  for (const float metallic : {0.0F, 0.4F, 1.0F}) {
    for (const auto& [ior, nanometres] : {Vec2f{1.3F, 400}, {2, 150}, {1.8F, 900}, {1, 300}}) {
      const Material material = {.base_color = kCopper,
                                 .metallic = metallic,
                                 .iridescence = metallic == 1 ? 0.6F : 1,
                                 .iridescence_ior = ior,
                                 .iridescence_most_thickness = nanometres};
      ExpectFollowsFormulas(material, material);
    }
  }
}

TEST(Iridescence, TakesItsStrengthFromRedAndItsThicknessFromGreen) {
  Material plain = {.base_color = kCopper, .iridescence = 1, .iridescence_ior = 2};
  const Material mapped = Mapped(Mapped(plain, MapKind::kIridescence, {1, 1, {204, 0, 0, 0}}),
                                 MapKind::kIridescenceThickness, {1, 1, {0, 102, 0, 0}});
  plain.iridescence = 0.8F;
  plain.iridescence_most_thickness = 220;
  ExpectFollowsFormulas(mapped, plain);
}

TEST(Iridescence, ColoursAMirrorsEnvironment) {
  const Material lens = {
      .base_color = kBlack, .roughness = 0, .iridescence = 1, .iridescence_ior = 2};
  for (const double tilt : {0, 50}) {
    ExpectColor(Middle({Placed(Wall(lens), Turn({0, 1, 0}, tilt))}, {Ambient(1)}),
                FilmFresnel(2, {0.04, 0.04, 0.04}, 400, CosDegrees(tilt)), 2.5);
  }
}

Material Brushed(float strength, Vec2f direction) {
  return {.base_color = kCopper,
          .metallic = 0.8F,
          .roughness = 0.4F,
          .anisotropy = strength,
          .anisotropy_direction = direction};
}

TEST(Anisotropy, FollowsItsFormulas) {
  for (const Material& material : {Brushed(1, {1, 0}), Brushed(0.5F, {0.6F, 0.8F})}) {
    ExpectFollowsFormulas(material, material);
  }
}

TEST(Anisotropy, TurnsTheTexturesDirectionAndScalesByItsBlue) {
  // 45 degrees, and then a quarter turn more.
  ExpectFollowsFormulas(
      Mapped(Brushed(1, {0, 1}), MapKind::kAnisotropy, {1, 1, {200, 200, 153, 0}}),
      Brushed(0.6F, {-std::sqrt(0.5F), std::sqrt(0.5F)}));
}

TEST(Anisotropy, FollowsAMeshsTangentsAndIsOffWithoutAny) {
  const Vec3 l = Normalize(Vec3{1, 1, 2});
  const Material material = Brushed(0.8F, {0.6F, 0.8F});
  Mesh mesh = RectangleOf(-1, 1, 1, -1, 0);
  mesh.uvs[0].clear();
  ExpectColor(Middle({ItemOf(mesh, material)}, {Sun(1, -l)}), Expected(Brushed(0, {1, 0}), {}, l));
  mesh.normals.assign(4, {0, 0, 1});
  mesh.tangents.assign(4, {0, 1, 0, -1});
  ExpectColor(Middle({ItemOf(mesh, material)}, {Sun(1, -l)}),
              Expected(Brushed(0.8F, {0.8F, 0.6F}), {}, l));
}

TEST(Anisotropy, MirrorsTheEnvironmentAboutAsItsLobeWouldGatherIt) {
  // Only the half of the sky that is behind the eye is lit.
  Image<Vec3f> sky(64, 32, {0, 0, 0});
  for (int y = 0; y < 32; ++y) std::fill_n(&sky.At(32, y), 32, Vec3f{1, 1, 1});
  const Look look = LitBy(sky);
  for (const double tilt : {30, 60}) {
    for (Material steel : {Brushed(1, {1, 0}), Brushed(0.6F, {1, 0}), Brushed(0.6F, {0, 1})}) {
      steel.base_color = {0.999F, 0.999F, 0.999F, 1};
      steel.metallic = 1;
      steel.roughness = 0.25F;
      const Mat4 turn = Turn({0, 1, 0}, tilt);
      // A spiral of even points on the sphere.
      constexpr int kPoints = 8000;
      double lit = 0;
      double all = 0;
      for (int i = 0; i < kPoints; ++i) {
        const double z = (2 * i + 1.0) / kPoints - 1;
        const double angle = i * kPi * (3 - std::sqrt(5));
        const double radius = std::sqrt(1 - z * z);
        const double weight =
            Expected(steel, turn, {radius * std::cos(angle), radius * std::sin(angle), z}).x;
        all += weight;
        lit += z > 0 ? weight : 0;
      }
      // What bounces between facets comes from all around.
      const double expected =
          Lerp(lit / all, (1 + CosDegrees(tilt)) / 2, 0.55 * double{steel.roughness});
      const Rgba8 pixel = Middle({Placed(Wall(steel), turn)}, {}, look);
      EXPECT_NEAR(SrgbToLinear(pixel.g / 255.0), expected, 0.06)
          << tilt << ' ' << steel.anisotropy << ' ' << steel.anisotropy_direction.x;
    }
  }
}

Material Leaf(float share, Vec3f color) {
  return {.base_color = kCopper,
          .metallic = 0.25F,
          .diffuse_transmission = share,
          .diffuse_transmission_color = color};
}

TEST(DiffuseTransmission, FollowsItsFormulasWithAlphaAsItsShareAndAnSrgbColor) {
  const Material leaf = Leaf(0.6F, {0.2F, 1, 0.5F});
  ExpectFollowsFormulas(leaf, leaf);
  const Material mapped =
      Mapped(Mapped(leaf, MapKind::kDiffuseTransmission, {1, 1, {0, 0, 0, 204}}),
             MapKind::kDiffuseTransmissionColor, {1, 1, {255, 188, 0, 0}}, ColorSpace::kSrgb);
  ExpectFollowsFormulas(mapped, Leaf(0.48F, {0.2F, 0.5029F, 0}));
}

TEST(DiffuseTransmission, ShowsTheEnvironmentBehindLessWhatAVolumeOrGlassTakes) {
  Image<Vec3f> sky(64, 32, {0, 0, 0});
  for (int y = 0; y < 32; ++y) std::fill_n(&sky.At(0, y), 32, Vec3f{1, 1, 1});
  Material paper = Matte();
  paper.diffuse_transmission = 0.5F;
  paper.diffuse_transmission_color = {1, 0.5F, 1};
  ExpectColor(Middle({Wall(paper)}, {}, LitBy(sky)), {0.5, 0.25, 0.5}, 2);
  paper.thickness = paper.attenuation_distance = 1;
  paper.attenuation_color = {1, 1, 0.5F};
  Light behind = Sun(kPi, {0, 0, 1});
  behind.shadow = false;  // of the black wall
  ExpectColor(Middle({Placed(Wall(paper), Scaling({2, 2, 2}))}, {behind}), {0.5, 0.25, 0.125});
  paper.transmission = 0.5F;
  ExpectColor(Middle({Wall(paper), Wall(Unlit(kBlack), -2)}, {behind}), {0.25, 0.125, 0.125});
}

TEST(Pbr, GrainAndTranslucencyLoseNoLightInAFurnace) {
  Material white = {.base_color = kWhite, .metallic = 0.5F, .anisotropy = 1};
  white.diffuse_transmission = 0.7F;
  const Scene scene = {
      .items = {Solid(Shape::kSphere, white)}, .lights = {Ambient(0.5)}, .look = kPlain};
  Scene plain = scene;
  plain.items = {Solid(Shape::kSphere, {.base_color = kWhite, .metallic = 0.5F})};
  EXPECT_LE(LargestDifference(Draw(scene), Draw(plain)), 1);
}

}  // namespace
}  // namespace rasterd
