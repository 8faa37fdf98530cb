#include <gmock/gmock.h>

#include <array>
#include <string>

#include "core/base/parallel.h"
#include "core/image/decode.h"
#include "core/image/encode.h"
#include "core/scene/load_textures.h"
#include "tests/support/errors.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb/stb_image_write.h>

namespace rasterd {
namespace {

using ::testing::HasSubstr;

Image<Rgba8> Noise(int width, int height) {
  Random random(7);
  const auto byte = [&] { return static_cast<uint8_t>(random.Below(256)); };
  Image<Rgba8> image(width, height);
  for (Rgba8& pixel : image.pixels) pixel = {byte(), byte(), byte(), byte()};
  return image;
}

void AppendTo(void* file, void* bytes, int size) {
  static_cast<std::string*>(file)->append(static_cast<const char*>(bytes), size);
}

Rgba8 Smallest(const Texture& texture) {
  return texture.texels[texture.level_start[texture.levels - 1]];
}

TEST(Png, RoundTripsWithItsText) {
  const Image<Rgba8> image = Noise(37, 11);
  const Bytes png = EncodePng(image, std::array{PngText{"Scale", "0.5"}});
  EXPECT_EQ(DecodeImage(png), image);
  EXPECT_THAT(std::string(AsText(png)), HasSubstr(std::string("tEXtScale") + '\0' + "0.5"));
}

TEST(Png, AnObjectOnAWideBackgroundRoundTripsAtAnyThreadCount) {
  // The second has exactly one strip of filtered bytes.
  for (const auto& [width, height] : {std::pair{301, 290}, {31, 520}}) {
    Image<Rgba8> image(width, height, {9, 8, 7, 255});
    const Image<Rgba8> object = Noise(width, 70);
    std::copy(object.pixels.begin(), object.pixels.end(), image.Row(100));
    const Bytes png = EncodePng(image);
    EXPECT_EQ(DecodeImage(png), image);
    RunWithThreads(1, [&] { EXPECT_EQ(EncodePng(image), png); });
  }
}

TEST(Png, SixteenBitGreyIsBigEndian) {
  const Bytes png = EncodePng(Image<uint16_t>(3, 2, 0x12FE));
  EXPECT_EQ(DecodeImage(png), Image<Rgba8>(3, 2, {0x12, 0x12, 0x12, 255}));
}

TEST(Png, EveryFilterAndChannelCountIsRead) {
  // Flat areas, in two colours, between specks.
  Image<Rgba8> noise = Noise(133, 29);
  for (size_t i = 300; i < noise.pixels.size(); ++i) {
    const uint8_t grey = i % 1000 < 700 ? 90 : 200;
    if (i % 61 != 0) noise.pixels[i] = {grey, grey, grey, grey};
  }
  for (int filter = 0; filter < 5; ++filter) {
    for (int channels = 1; channels <= 4; ++channels) {
      std::string png;
      stbi_write_force_png_filter = filter;
      const auto* in = reinterpret_cast<const uint8_t*>(noise.pixels.data());
      stbi_write_png_to_func(AppendTo, &png, noise.width, noise.height, channels, in, 0);
      for (const Rgba8 pixel : DecodeImage(AsBytes(png)).pixels) {
        const uint8_t alpha = channels % 2 == 0 ? in[channels - 1] : 255;
        const Rgba8 expected = {in[0], in[channels > 2 ? 1 : 0], in[channels > 2 ? 2 : 0], alpha};
        ASSERT_EQ(pixel, expected) << "filter " << filter << ", channels " << channels;
        in += channels;
      }
    }
  }
}

TEST(Png, AHugeSizeIsRefusedFromTheHeader) {
  Bytes png = EncodePng(Noise(2, 2));
  png[17] = 1;
  EXPECT_EQ(ErrorOf([&] { DecodeImage(png); }).code, "image_too_large");
}

TEST(Lossy, JpegIsFlattenedOntoWhiteAndWebpKeepsAlpha) {
  const Image<Rgba8> shade(16, 16, {0, 0, 0, 51});
  EXPECT_NEAR(DecodeImage(EncodeJpeg(shade)).At(8, 8).g, 204, 1);
  EXPECT_EQ(DecodeImage(EncodeWebp(shade)).At(8, 8).a, 51);
}

TEST(Decode, AFileCutShortIsAnErrorInEveryFormat) {
  const Image<Rgba8> image = Noise(40, 40);
  std::string bmp;
  std::string tga;
  stbi_write_bmp_to_func(AppendTo, &bmp, 40, 40, 4, image.pixels.data());
  stbi_write_tga_to_func(AppendTo, &tga, 40, 40, 4, image.pixels.data());
  EXPECT_EQ(DecodeImage(AsBytes(bmp)), image);
  EXPECT_EQ(DecodeImage(AsBytes(tga)), image);
  for (const std::string& file :
       {bmp, tga, std::string(AsText(EncodePng(image))), std::string(AsText(EncodeJpeg(image))),
        std::string(AsText(EncodeWebp(image)))}) {
    EXPECT_EQ(ErrorOf([&] { DecodeImage(AsBytes(file).first(file.size() / 2)); }).code,
              "bad_image");
  }
}

TEST(Decode, RadianceRunsAreReadAndMayNotEndEarly) {
  const std::string file =
      std::string("#?RADIANCE\n\n-Y 1 +X 8\n\2\2") + '\0' + "\10\x88\x80\x88\x40\x88\x20\x88\x82";
  EXPECT_EQ(DecodeLinear(AsBytes(file)), Image<Vec3f>(8, 1, {2, 1, 0.5F}));
  EXPECT_EQ(ErrorOf([&] { DecodeLinear(AsBytes(file).first(file.size() - 2)); }).code, "bad_image");
}

TEST(Npy, ValuesFollowAnAlignedHeader) {
  const std::string file(AsText(EncodeNpy(AsBytes("abcdef"), "|u1", 2, 1, 3)));
  EXPECT_THAT(file, HasSubstr("'shape': (1, 2, 3)"));
  EXPECT_EQ(file.find("\nabcdef") % 64, 63);
}

TEST(Mips, AverageInLinearLight) {
  Image<Rgba8> image(2, 2, {0, 0, 0, 255});
  image.At(0, 0) = image.At(1, 1) = {255, 255, 255, 255};
  EXPECT_NEAR(Smallest(MakeTexture(image, ColorSpace::kSrgb)).r, 187.5, 0.5);
  EXPECT_NEAR(Smallest(MakeTexture(image, ColorSpace::kLinear)).r, 127.5, 0.5);
}

TEST(Mips, ClearTexelsLendNoColour) {
  Image<Rgba8> image(2, 2, {0, 0, 0, 0});
  image.At(0, 0) = {255, 255, 255, 255};
  EXPECT_EQ(Smallest(MakeTexture(image, ColorSpace::kSrgb)), (Rgba8{255, 255, 255, 64}));
}

TEST(Mips, OddSizesCountEveryTexelAlikeAndKeepEveryCode) {
  for (int x = 0; x < 5; ++x) {
    Image<Rgba8> image(5, 1, {0, 0, 0, 255});
    image.At(x, 0).r = 250;
    EXPECT_EQ(Smallest(MakeTexture(image, ColorSpace::kLinear)).r, 50);
  }
  for (int code = 0; code < 256; ++code) {
    const Rgba8 color = {static_cast<uint8_t>(code), 0, 0, 255};
    EXPECT_EQ(Smallest(MakeTexture(Image<Rgba8>(3, 7, color), ColorSpace::kSrgb)), color);
  }
}

TEST(Mips, EachTexelIsTheAverageOfItsAreaByCoverage) {
  ForEachIsa([](const std::string& isa) {
    for (const int width : {70, 75}) {
      const Image<Rgba8> image = Noise(width, 2);
      const Texture texture = MakeTexture(image, ColorSpace::kSrgb);
      const int half = width / 2;
      // Cutting each texel into `half` parts gives each new texel `width` whole ones.
      for (int x = 0; x < half; ++x) {
        double light = 0;
        double alpha = 0;
        for (int part = 2 * x * width; part < 2 * (x + 1) * width; ++part) {
          const Rgba8 texel = image.At(part / 2 / half, part % 2);
          light += LinearOfSrgb8()[texel.g] * static_cast<float>(texel.a);
          alpha += texel.a;
        }
        const Rgba8 texel = texture.texels[texture.level_start[1] + x];
        EXPECT_NEAR(texel.a, alpha / (2 * width), 0.51) << isa;
        EXPECT_GT(light / alpha, LinearOfSrgb8()[std::max(texel.g - 1, 0)]) << isa;
        EXPECT_LT(light / alpha, LinearOfSrgb8()[std::min(texel.g + 1, 255)]) << isa;
      }
    }
  });
}

TEST(LoadTextures, SharesDecodedImagesAndWarnsOfBrokenOnes) {
  Mesh mesh{.positions = {{0, 0, 0}}};
  mesh.uvs[0] = {{0, 0}};
  Material material{.base_color = kWhite, .alpha_mode = AlphaMode::kBlend};
  material.Map(MapKind::kBaseColor).image = std::make_shared<EncodedImage>(
      EncodedImage{"red", SharedBytes::Own(EncodePng(Image<Rgba8>(1, 1, {255, 0, 0, 255})))});
  material.Map(MapKind::kNormal).image = std::make_shared<EncodedImage>(EncodedImage{"bumps"});
  std::array items = {Item{FinishMesh(mesh), std::make_shared<Material>(material)},
                      Item{FinishMesh(mesh), std::make_shared<Material>(material)}};
  Warnings warnings;
  LoadTextures(items, MapsNeeded::kBaseColor, warnings);
  EXPECT_TRUE(warnings.List().empty());
  const auto texture = items[0].material->Map(MapKind::kBaseColor).texture;
  ASSERT_NE(texture, nullptr);
  EXPECT_EQ(texture, items[1].material->Map(MapKind::kBaseColor).texture);
  EXPECT_EQ(items[0].material->alpha_mode, AlphaMode::kOpaque);
  LoadTextures(items, MapsNeeded::kAll, warnings);
  ASSERT_EQ(warnings.List().size(), 1);
  EXPECT_THAT(warnings.List()[0].message, HasSubstr("bumps"));
}

}  // namespace
}  // namespace rasterd
