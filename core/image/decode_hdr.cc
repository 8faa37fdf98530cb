// Radiance's RGBE format. stb's reader loops forever on a file that is cut short.
#include <algorithm>
#include <cmath>
#include <sstream>
#include <string>
#include <string_view>

#include "core/base/error.h"
#include "core/base/stopping.h"
#include "core/image/codecs.h"

namespace rasterd {
namespace {

constexpr std::string_view kFormat = "Radiance";

class HdrReader {
 public:
  explicit HdrReader(ByteView bytes) : rest_(bytes) {}

  ImageSize ReadHeader() {
    while (!TakeLine().empty()) check_.Step();
    constexpr size_t kLongestLine = 1000;
    std::istringstream line{std::string(TakeLine().substr(0, kLongestLine))};
    line.exceptions(std::ios::badbit);  // or it would swallow a shortage of memory
    std::string y_axis;
    std::string x_axis;
    int64_t width = 0;
    int64_t height = 0;
    if (!(line >> y_axis >> height >> x_axis >> width) || y_axis != "-Y" || x_axis != "+X") {
      ThrowDamagedImage(kFormat, "its size is not given as -Y height +X width");
    }
    constexpr size_t kMostPixelsPerByte = 16;  // a run of 127 in each of four channels
    return CheckedImageSize(width, height, rest_.size() * kMostPixelsPerByte);
  }

  // Four bytes for each pixel.
  void ReadRow(std::span<uint8_t> row) {
    const size_t width = row.size() / 4;
    if (rest_.size() < 4 || rest_[0] != 2 || rest_[1] != 2 || rest_[2] * 256U + rest_[3] != width) {
      std::ranges::copy(Take(row.size()), row.begin());
      return;
    }
    Take(4);
    for (size_t channel = 0; channel < 4; ++channel) {
      for (size_t x = 0; x < width;) {
        check_.Step();
        const size_t code = Take(1)[0];
        const bool run = code > 128;
        const size_t count = run ? code - 128 : code;
        if (count > width - x) ThrowDamagedImage(kFormat, "a run is longer than its row");
        const ByteView values = Take(run ? 1 : count);
        for (size_t i = 0; i < count; ++i) row[4 * x++ + channel] = values[run ? 0 : i];
      }
    }
  }

 private:
  ByteView Take(size_t count) {
    if (count > rest_.size()) ThrowDamagedImage(kFormat, "it is cut short");
    const ByteView taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  std::string_view TakeLine() {
    std::string_view line = AsText(Take(AsText(rest_).find('\n')));
    Take(1);
    if (line.ends_with('\r')) line.remove_suffix(1);
    return line;
  }

  ByteView rest_;
  StopCheck check_;
};

}  // namespace

Image<Vec3f> DecodeHdr(ByteView bytes) {
  HdrReader reader(bytes);
  const ImageSize size = reader.ReadHeader();
  Image<Vec3f> image(size.width, size.height);
  Bytes row(size_t{4} * size.width);
  for (int y = 0; y < size.height; ++y) {
    ThrowIfStopped();
    reader.ReadRow(row);
    const uint8_t* in = row.data();
    for (Vec3f& pixel : std::span(image.Row(y), size.width)) {
      const float scale = in[3] == 0 ? 0 : std::ldexp(1.0F, in[3] - 136);
      pixel = Narrow({1.0 * in[0], 1.0 * in[1], 1.0 * in[2]}) * scale;
      in += 4;
    }
  }
  return image;
}

}  // namespace rasterd
