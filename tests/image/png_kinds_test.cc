#include <gmock/gmock.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "core/image/decode.h"
#include "core/image/samples.h"
#include "tests/support/limits.h"
#include "tests/support/random.h"
#include "tests/support/shared_copy.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#pragma GCC diagnostic ignored "-Wunused-function"
#ifdef __clang_analyzer__
#undef STB_IMAGE_IMPLEMENTATION
#undef STB_IMAGE_STATIC
#endif
#include <stb/stb_image.h>

namespace rasterd {
namespace {

struct Kind {
  int color;
  int depth;
  bool interlaced;
  bool transparent;
};

std::string BigEndian(uint32_t value) {
  value = __builtin_bswap32(value);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string Chunk(const std::string& type, const std::string& body) {
  return BigEndian(body.size()) + type + body + "CRC?";
}

// Mostly zeros, so that the colour key is met, under every filter.
std::string RandomPng(Kind kind, int width, int height) {
  constexpr std::array kChannels = {1, 0, 3, 1, 2, 0, 4};
  using Passes = std::vector<std::array<int, 4>>;
  const Passes passes = kind.interlaced
                            ? Passes{{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                     {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}}
                            : Passes{{0, 0, 1, 1}};
  Random random(width);
  const auto bytes = [&](int count, int one_in) {
    std::string made(count, '\0');
    for (char& c : made) c = static_cast<char>(random.Below(one_in) == 0 ? random.Below(256) : 0);
    return made;
  };
  std::string rows;
  for (const auto& [left, top, across, down] : passes) {
    const int bits = (width - left + across - 1) / across * kChannels[kind.color] * kind.depth;
    for (int y = top; y < height && bits > 0; y += down) {
      rows += static_cast<char>(random.Below(5)) + bytes((bits + 7) / 8, 4);
    }
  }
  std::string packed(compressBound(rows.size()), '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, AsBytes(rows).data(), rows.size());
  const std::string format = {static_cast<char>(kind.depth), static_cast<char>(kind.color), 0, 0,
                              static_cast<char>(kind.interlaced)};
  std::string png =
      "\x89PNG\r\n\x1A\n" + Chunk("IHDR", BigEndian(width) + BigEndian(height) + format);
  if (kind.color == 3) png += Chunk("PLTE", bytes(3 << kind.depth, 1));
  if (kind.transparent) {
    png += Chunk("tRNS", kind.color == 3 ? bytes(2, 1)
                                         : std::string(size_t{2} * kChannels[kind.color], '\0'));
  }
  return png + Chunk("IDAT", packed.substr(0, 3)) + Chunk("IDAT", packed.substr(3, size - 3)) +
         Chunk("IEND", "");
}

std::vector<Kind> EveryKind() {
  const std::vector<std::pair<int, std::vector<int>>> depths_by_color = {
      {0, {1, 2, 4, 8, 16}}, {2, {8, 16}}, {3, {1, 2, 4, 8}}, {4, {8, 16}}, {6, {8, 16}}};
  std::vector<Kind> kinds;
  for (const auto& [color, depths] : depths_by_color) {
    for (const int depth : depths) {
      for (int variant = 0; variant < (color < 4 ? 4 : 2); ++variant) {
        kinds.push_back({color, depth, variant % 2 == 1, variant >= 2});
      }
    }
  }
  return kinds;
}

template <class Load>
std::string LoadedByStb(Load load, const std::string& png) {
  int width = 0;
  int height = 0;
  auto* samples =
      load(AsBytes(png).data(), static_cast<int>(png.size()), &width, &height, nullptr, 4);
  const std::unique_ptr<void, decltype(&stbi_image_free)> owner(samples, stbi_image_free);
  return {reinterpret_cast<const char*>(samples), sizeof *samples * 4 * width * height};
}

TEST(Png, EveryKindHasThePixelsThatStbGives) {
  for (const Kind kind : EveryKind()) {
    for (const int width : {1, 3, 45}) {
      SCOPED_TRACE(testing::Message() << kind.color << ' ' << kind.depth << ' ' << kind.interlaced
                                      << kind.transparent << ' ' << width);
      const std::string png = RandomPng(kind, width, width / 2 + 1);
      const Image<Rgba8> image = DecodeImage(AsBytes(png));
      EXPECT_EQ(AsText({&image.pixels[0].r, 4 * image.pixels.size()}),
                LoadedByStb(stbi_load_from_memory, png));
      if (kind.depth < 16) continue;
      EXPECT_EQ(AsText(ReadSamples(SharedCopyOf(png)).values.view),
                LoadedByStb(stbi_load_16_from_memory, png));
    }
  }
}

TEST(Png, EveryKindStopsBetweenRows) {
  for (const Kind kind : EveryKind()) {
    const std::string png = RandomPng(kind, 9, 100);
    ExpectStops(100, [&] { DecodeImage(AsBytes(png)); });
  }
}

TEST(Png, IrregularOnesAreLeftToStb) {
  std::string deep = RandomPng({6, 16}, 9, 5);
  deep[deep.rfind("IEND") - 9] ^= 1;  // in the zlib checksum
  const Image<Rgba8> image = DecodeImage(AsBytes(deep));
  EXPECT_EQ(AsText({&image.pixels[0].r, 4 * image.pixels.size()}),
            LoadedByStb(stbi_load_from_memory, deep));
  EXPECT_EQ(AsText(ReadSamples(SharedCopyOf(deep)).values.view),
            LoadedByStb(stbi_load_16_from_memory, deep));
  const std::string unknown = RandomPng({6, 16}, 9, 5).insert(33, Chunk("NEWS", ""));
  EXPECT_EQ(ErrorOf([&] { DecodeImage(AsBytes(unknown)); }).code, "bad_image");
}

TEST(Png, ApplesKindHasItsColoursPutRight) {
  // Its files have a chunk before the header, and no zlib header or checksum.
  const auto as_apple = [](std::string png) {
    const size_t first = png.find("IDAT") - 4;
    const size_t end = png.rfind("IEND") - 4;
    const std::string raw = png[first + 10] + png.substr(first + 23, end - first - 31);
    return png.replace(first, end - first, Chunk("IDAT", raw)).insert(8, Chunk("CgBI", "flag"));
  };
  for (const Kind kind : {Kind{2, 8}, Kind{6, 8}, Kind{2, 8, true}, Kind{6, 8, true}}) {
    const std::string png = RandomPng(kind, 45, 20);
    const Image<Rgba8> stored = DecodeImage(AsBytes(png));
    const Image<Rgba8> image = DecodeImage(AsBytes(as_apple(png)));
    for (size_t i = 0; i < stored.pixels.size(); ++i) {
      const auto [blue, green, red, alpha] = stored.pixels[i];
      ASSERT_EQ(image.pixels[i].a, alpha);
      if (std::max({blue, green, red}) > alpha || alpha == 0) continue;
      ASSERT_NEAR(image.pixels[i].r, red * 255.0 / alpha, 0.5);
      ASSERT_NEAR(image.pixels[i].g, green * 255.0 / alpha, 0.5);
      ASSERT_NEAR(image.pixels[i].b, blue * 255.0 / alpha, 0.5);
    }
  }
  EXPECT_EQ(ErrorOf([&] {
              DecodeImage(AsBytes(as_apple(RandomPng({6, 16}, 9, 5))));
            }).code,
            "bad_image");
}

TEST(Png, AKindThatDoesNotExistIsDamage) {
  for (const Kind kind :
       {Kind{2, 4}, Kind{4, 4}, Kind{0, 3}, Kind{0, 32}, Kind{5, 8}, Kind{0, 0}}) {
    EXPECT_EQ(ErrorOf([&] { DecodeImage(AsBytes(RandomPng(kind, 4, 4))); }).code, "bad_image");
  }
}

}  // namespace
}  // namespace rasterd
