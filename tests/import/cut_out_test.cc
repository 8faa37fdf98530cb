#include "core/scene/load_textures.h"
#include "mesh_helpers.h"

namespace rasterd {
namespace {

// The material of a triangle whose colour texture has these alphas, once that is loaded.
Material Loaded(const std::vector<int>& alphas, const std::string& statements = "") {
  std::vector<Rgba8> pixels;
  for (const int alpha : alphas) {
    const uint8_t red = alpha < 128 ? 255 : 0;
    pixels.push_back({red, 200, 0, static_cast<uint8_t>(alpha)});
  }
  const Model model = ImportText(
      "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n",
      {{"a.mtl", "newmtl m\nmap_Kd a.tga\n" + statements}, {"a.tga", ImageFile(pixels)}});
  Item item = {OnlyPart(model).mesh, OnlyPart(model).material};
  Warnings warnings;
  LoadTextures({&item, 1}, MapsNeeded::kAll, warnings);
  return *item.material;
}

Rgba8 AverageOf(const Material& material, MapKind kind = MapKind::kBaseColor) {
  const Texture& texture = *material.Map(kind).texture;
  return texture.texels[texture.level_start[texture.levels - 1]];
}

std::vector<int> Mixture(int clear, int partial, int solid) {
  std::vector<int> alphas(clear, 0);
  alphas.insert(alphas.end(), partial, 100);
  alphas.insert(alphas.end(), solid, 255);
  return alphas;
}

TEST(CutOut, AlphaCutsIfNearlyAllOfItIsClearOrSolid) {
  for (const auto& alphas : {Mixture(1, 0, 1), Mixture(65, 18, 17), Mixture(1, 0, 99), {3, 250}}) {
    EXPECT_EQ(Loaded(alphas).alpha_mode, AlphaMode::kMask);
    EXPECT_EQ(Loaded(alphas, "d 1\nTr 0").alpha_mode, AlphaMode::kMask);
  }
  EXPECT_LT(AverageOf(Loaded({0, 255})).r, 4);
}

TEST(CutOut, AnyOtherAlphaIsIgnoredAndWeighsNoMipLevel) {
  for (const auto& alphas : {Mixture(4, 0, 0), Mixture(0, 0, 4), Mixture(0, 4, 0), Mixture(0, 1, 9),
                             Mixture(30, 40, 30), Mixture(90, 9, 1)}) {
    EXPECT_EQ(Loaded(alphas).alpha_mode, AlphaMode::kOpaque);
  }
  EXPECT_NEAR(AverageOf(Loaded({20, 230})).r, 187.5, 0.5);
}

TEST(CutOut, StatedOpacityBlends) {
  EXPECT_EQ(Loaded({0, 255}, "d 0.5").alpha_mode, AlphaMode::kBlend);
  EXPECT_EQ(Loaded({0, 100}, "map_d a.tga").alpha_mode, AlphaMode::kBlend);
}

TEST(CutOut, ColourTextureWithNoRealAlphaHidesNothing) {
  for (const int alpha : {0, 255}) {
    EXPECT_EQ(Loaded({alpha, alpha}, "map_d a.tga").alpha_mode, AlphaMode::kOpaque);
    EXPECT_EQ(AverageOf(Loaded({alpha, alpha}, "d 0.5")).a, 255);
  }
}

TEST(CutOut, OtherUsesOfTheImageAreNotCut) {
  EXPECT_NEAR(AverageOf(Loaded({0, 255}, "map_Ke a.tga"), MapKind::kEmissive).r, 187.5, 0.5);
  const Material plain = Loaded({255, 255}, "map_Ke a.tga");
  EXPECT_EQ(plain.Map(MapKind::kEmissive).texture, plain.Map(MapKind::kBaseColor).texture);
}

}  // namespace
}  // namespace rasterd
