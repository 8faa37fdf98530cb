#include <gmock/gmock.h>
#include <webp/decode.h>
#include <webp/encode.h>
#include <zlib.h>

#include <cstdlib>
#include <cstring>
#include <string>

#include "core/image/decode.h"
#include "core/image/encode.h"
#include "core/image/inflate.h"
#include "core/image/jpeg_session.h"
#include "core/image/map_pixels.h"
#include "core/image/tga_canvas.h"
#include "tests/support/limits.h"

namespace rasterd {
namespace {

// Translucent from row `clear_from` on.
Image<Rgba8> Pattern(int width, int height, int clear_from = INT32_MAX) {
  return MakeImage(width, height, [&](int x, int y) {
    const auto byte = [](int value) { return static_cast<uint8_t>(value); };
    return Rgba8{byte(x), byte(3 * y), byte(x * y / 16), byte(y < clear_from ? 255 : x / 4 * 4)};
  });
}

Bytes ProgressiveJpeg(int side) {
  uint8_t* file = nullptr;
  unsigned long size = 0;  // NOLINT(google-runtime-int): the library's type
  Bytes row(side, 99);
  jpeg_compress_struct codec{};
  JpegSession session(codec);
  session.Run([&] {
    jpeg_create_compress(&codec);
    jpeg_mem_dest(&codec, &file, &size);
    codec.image_width = codec.image_height = side;
    codec.input_components = 1;
    codec.in_color_space = JCS_GRAYSCALE;
    jpeg_set_defaults(&codec);
    jpeg_simple_progression(&codec);
    jpeg_start_compress(&codec, TRUE);
    uint8_t* samples = row.data();
    for (int y = 0; y < side; ++y) jpeg_write_scanlines(&codec, &samples, 1);
    jpeg_finish_compress(&codec);
  });
  Bytes bytes(file, file + size);
  std::free(file);
  return bytes;
}

Bytes WebpInOneCall(const Image<Rgba8>& image) {
  uint8_t* file = nullptr;
  const size_t size =
      WebPEncodeRGBA(&image.pixels[0].r, image.width, image.height, image.width * 4, 90, &file);
  Bytes bytes(file, file + size);
  WebPFree(file);
  return bytes;
}

TEST(Jpeg, CoefficientsAreChargedAndScansCanBeStopped) {
  constexpr int kSide = 1536;
  const Bytes file = ProgressiveJpeg(kSide);
  Image<Rgba8> image(kSide, kSide);
  const auto decode = [&] { DecodeImageInto(file, image.pixels.data(), kSide); };
  ExpectCharged(int64_t{2} * kSide * kSide, decode);
  ExpectStops(kSide + kSide / 2, decode);
  EXPECT_EQ(image.At(9, 9), (Rgba8{99, 99, 99, 255}));
}

// Greys in one strip of runs, with tags that the library keeps, each of which holds that strip.
Bytes TiffWithNotes(uint32_t side, uint32_t notes) {
  const uint32_t strip_bytes = side * side / 64;
  Bytes file = {'I', 'I', 42, 0};
  const auto append = [&](auto number) {
    file.resize(file.size() + sizeof number);
    std::memcpy(&file[file.size() - sizeof number], &number, sizeof number);
  };
  append(8 + strip_bytes);
  file.insert(file.end(), strip_bytes, 129);
  const std::vector<std::array<uint32_t, 2>> tags = {
      {256, side}, {257, side}, {258, 8}, {259, 32773}, {262, 1}, {273, 8}, {279, strip_bytes}};
  append(static_cast<uint16_t>(tags.size() + notes));
  for (const auto [tag, value] : tags) append(std::array{4 << 16 | tag, 1U, value});
  for (uint32_t i = 0; i < notes; ++i) append(std::array{1 << 16 | (60000 + i), strip_bytes, 8U});
  append(0U);
  return file;
}

TEST(Tiff, TheLibrarysMemoryIsChargedAndAStripCanBeStopped) {
  constexpr int kSide = 2048;
  Image<Rgba8> image(kSide, kSide);
  Bytes file = TiffWithNotes(kSide, 0);
  const auto decode = [&] { DecodeImageInto(file, image.pixels.data(), kSide); };
  ExpectStops(kSide, decode);
  EXPECT_EQ(image.At(9, 9), (Rgba8{129, 129, 129, 255}));
  file = TiffWithNotes(kSide, 100);
  ExpectCharged(int64_t{100} << 16, decode);
}

TEST(Encoders, StopBetweenRows) {
  const Image<Rgba8> image = Pattern(64, 300);
  ExpectStops(300, [&] { EncodePng(image); });
  ExpectStops(300, [&] { EncodeJpeg(image); });
  ExpectStops(20, [&] { EncodeWebp(image); });
  const Bytes values(4 << 20, 0);
  ExpectStops(8, [&] { EncodeNpy(values, "<f4", 1024, 1024, 1); });
}

TEST(Webp, BandsGiveTheBytesOfTheLibrarysOneCall) {
  for (const int clear_from : {0, 101, INT32_MAX}) {
    const Image<Rgba8> image = Pattern(77, 195, clear_from);
    EXPECT_EQ(EncodeWebp(image), WebpInOneCall(image)) << clear_from;
  }
}

TEST(Webp, TheEncodersMemoryIsCharged) {
  const Image<Rgba8> image = Pattern(600, 600, 0);
  ExpectCharged(int64_t{10} * 600 * 600, [&] { EncodeWebp(image); });
}

TEST(Webp, TheDecodersMemoryIsCharged) {
  constexpr int kSide = 2560;
  Image<Rgba8> image(kSide, kSide, {1, 2, 3, 255});
  for (int y = 0; y < kSide; ++y) image.At(y * y % kSide, y) = {200, 0, 0, 9};
  uint8_t* file = nullptr;
  const size_t size = WebPEncodeLosslessRGBA(&image.pixels[0].r, kSide, kSide, kSide * 4, &file);
  const Bytes bytes(file, file + size);
  WebPFree(file);
  Image<Rgba8> decoded(kSide, kSide);
  const auto decode = [&] { DecodeImageInto(bytes, decoded.pixels.data(), kSide); };
  ExpectStops(3, decode);
  ExpectCharged(0, decode);
  decode();
  EXPECT_EQ(std::memcmp(decoded.pixels.data(), image.pixels.data(), 4 * image.pixels.size()), 0);
  EXPECT_EQ(ErrorOf([&] { DecodeImage(ByteView(bytes).first(size / 2)); }).code, "bad_image");
}

TEST(Tga, ACanvasIsItsOwnFileAndStbsMemoryIsCharged) {
  const Image<Rgba8> image = Pattern(1100, 1000, 5);
  TgaCanvas canvas({image.width, image.height});
  std::ranges::copy(image.pixels, &canvas.At(0, 0));
  const SharedBytes plain = std::move(canvas).TakeFile();
  EXPECT_TRUE(DecodeImage(plain.view) == image);

  // An origin, which means nothing to either reader, leaves the file to stb.
  Bytes other(plain.view.begin(), plain.view.end());
  other[8] = 1;
  Image<Rgba8> decoded(image.width, image.height);
  const auto decode = [&] { DecodeImageInto(other, decoded.pixels.data(), image.width); };
  decode();
  EXPECT_TRUE(decoded == image);
  ExpectCharged(std::ssize(other) - 18, decode);
  ExpectStops(image.height, decode);
}

TEST(Hdr, StopsBetweenRows) {
  const std::string file = "#?RADIANCE\n\n-Y 100 +X 1\n" + std::string(400, 'x');
  ExpectStops(100, [&] { DecodeLinear(AsBytes(file)); });
}

TEST(Inflater, ChecksTheLengthAndTheChecksum) {
  const Bytes plain(4 << 20, 7);
  Bytes packed(1 << 16);
  uLongf size = packed.size();
  compress(packed.data(), &size, plain.data(), plain.size());
  packed.resize(size);
  Bytes out;
  const auto inflate = [&](size_t length) {
    out.resize(length);
    Inflater inflater(packed, DeflateFraming::kZlib);
    return inflater.Read(out) && inflater.Finish();
  };
  EXPECT_FALSE(inflate(plain.size() + 1));
  EXPECT_FALSE(inflate(plain.size() - 1));
  EXPECT_TRUE(inflate(plain.size()));
  EXPECT_TRUE(out == plain);
  ExpectStops(8, [&] { inflate(plain.size()); });
  packed.back() ^= 1;
  EXPECT_FALSE(inflate(plain.size()));
  packed.resize(size / 2);
  EXPECT_FALSE(inflate(plain.size()));
}

}  // namespace
}  // namespace rasterd
