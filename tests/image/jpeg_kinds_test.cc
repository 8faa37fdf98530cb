#include <gmock/gmock.h>

#include <cstdlib>

#include "core/image/decode.h"
#include "core/image/jpeg_session.h"
#include "core/image/map_pixels.h"
#include "tests/support/errors.h"

namespace rasterd {
namespace {

constexpr int kSide = 50;
using Sampling = std::array<std::array<int, 2>, 3>;  // of each channel, across and down

Rgba8 GradientAt(int x, int y) {
  return {static_cast<uint8_t>(2 * x), static_cast<uint8_t>(2 * y), 99, 255};
}

Bytes GradientJpeg(const Sampling& sampling, bool progressive = false) {
  Image<Rgba8> image = MakeImage(kSide, kSide, GradientAt);
  uint8_t* file = nullptr;
  unsigned long size = 0;  // NOLINT(google-runtime-int): the library's type
  jpeg_compress_struct codec{};
  JpegSession session(codec);
  session.Run([&] {
    jpeg_create_compress(&codec);
    jpeg_mem_dest(&codec, &file, &size);
    codec.image_width = codec.image_height = kSide;
    codec.input_components = 4;
    codec.in_color_space = JCS_EXT_RGBA;
    jpeg_set_defaults(&codec);
    for (size_t i = 0; i < sampling.size(); ++i) {
      codec.comp_info[i].h_samp_factor = sampling[i][0];
      codec.comp_info[i].v_samp_factor = sampling[i][1];
    }
    if (progressive) jpeg_simple_progression(&codec);
    jpeg_start_compress(&codec, TRUE);
    for (int y = 0; y < kSide; ++y) {
      uint8_t* samples = &image.Row(y)->r;
      jpeg_write_scanlines(&codec, &samples, 1);
    }
    jpeg_finish_compress(&codec);
  });
  Bytes bytes(file, file + size);
  std::free(file);
  return bytes;
}

TEST(Jpeg, AnySamplingIsRead) {
  for (const Sampling& sampling :
       {Sampling{{{4, 2}, {1, 1}, {1, 1}}}, Sampling{{{1, 4}, {1, 1}, {1, 1}}},
        Sampling{{{3, 1}, {1, 1}, {1, 1}}}, Sampling{{{2, 2}, {2, 1}, {1, 2}}},
        Sampling{{{1, 1}, {2, 2}, {1, 1}}}}) {
    const Rgba8 pixel = DecodeImage(GradientJpeg(sampling)).At(40, 10);
    EXPECT_NEAR(pixel.r, 80, 6);
    EXPECT_NEAR(pixel.g, 20, 6);
  }
}

TEST(Jpeg, OnlyTheEndMarkerMayBeMissing) {
  for (const bool progressive : {false, true}) {
    const Bytes file = GradientJpeg({{{2, 2}, {1, 1}, {1, 1}}}, progressive);
    for (size_t size = 2; size < file.size(); ++size) {
      const auto decode = [&] { return DecodeImage(ByteView(file).first(size)); };
      if (size + 2 >= file.size()) {
        EXPECT_EQ(decode(), DecodeImage(file));
      } else {
        EXPECT_EQ(ErrorOf(decode).code, "bad_image") << size << " of " << file.size();
      }
    }
  }
}

}  // namespace
}  // namespace rasterd
