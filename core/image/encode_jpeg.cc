#include <algorithm>
#include <span>

#include "core/base/stopping.h"
#include "core/base/work_limits.h"
#include "core/image/codecs.h"
#include "core/image/encode.h"
#include "core/image/jpeg_session.h"

namespace rasterd {
namespace {

// As a browser draws it on a white page.
Rgba8 OverWhite(Rgba8 pixel) {
  const auto blend = [&](int value) {
    return static_cast<uint8_t>(255 - ((255 - value) * pixel.a + 127) / 255);
  };
  return {blend(pixel.r), blend(pixel.g), blend(pixel.b), 255};
}

// Where the library writes. Its own would take memory that is not counted.
struct Destination : jpeg_destination_mgr {
  Destination() : jpeg_destination_mgr() {
    init_destination = [](j_compress_ptr codec) { Grow(codec); };
    empty_output_buffer = Grow;
    term_destination = [](j_compress_ptr /*codec*/) {};
  }

  static boolean Grow(j_compress_ptr codec) {
    auto& self = *static_cast<Destination*>(codec->dest);
    JpegSession::Of(codec).Guard([&] {
      constexpr size_t kLeast = 64 << 10;
      const size_t written = self.file.size();
      Bytes larger(written + std::max(written, kLeast));
      CopyBytes(self.file, larger.data());
      self.file = std::move(larger);
      self.next_output_byte = &self.file[written];
      self.free_in_buffer = self.file.size() - written;
    });
    return TRUE;
  }

  Bytes file;
};

}  // namespace

Bytes EncodeJpeg(const Image<Rgba8>& image) {
  constexpr size_t kTables = 64 << 10;
  constexpr size_t kBytesPerColumn = 32;
  const ForeignMemory memory(kTables + kBytesPerColumn * image.width);
  Buffer<Rgba8> flat(image.width);
  Destination destination;
  jpeg_compress_struct codec{};
  JpegSession session(codec);
  session.Run([&] {
    jpeg_create_compress(&codec);
    codec.dest = &destination;
    codec.image_width = image.width;
    codec.image_height = image.height;
    codec.input_components = sizeof(Rgba8);
    codec.in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(&codec);
    jpeg_set_quality(&codec, kLossyQuality, TRUE);
    // Colour is kept at full resolution, as renders have sharp coloured edges.
    codec.comp_info[0].h_samp_factor = codec.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&codec, TRUE);
    for (int y = 0; y < image.height; ++y) {
      ThrowIfStopped();
      std::ranges::transform(std::span(image.Row(y), image.width), flat.begin(), OverWhite);
      uint8_t* samples = &flat.front().r;
      jpeg_write_scanlines(&codec, &samples, 1);
    }
    jpeg_finish_compress(&codec);
  });
  destination.file.resize(destination.file.size() - destination.free_in_buffer);
  return std::move(destination.file);
}

}  // namespace rasterd
