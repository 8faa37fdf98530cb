#pragma once
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "core/image/decode.h"

// A PNG file, as far as its unfiltered rows.
namespace rasterd {

inline constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1A\n";

// A chunk's length, type and checksum.
inline constexpr size_t kPngChunkOverhead = 12;

inline uint32_t BigEndian32(const uint8_t* p) {
  return uint32_t{p[0]} << 24 | uint32_t{p[1]} << 16 | uint32_t{p[2]} << 8 | p[3];
}

enum class PngColor { kGrey = 0, kRgb = 2, kPalette = 3, kGreyAlpha = 4, kRgba = 6 };
enum class PngFilter { kNone, kSub, kUp, kAverage, kPaeth };

// Of an animation.
struct PngFrame {
  ByteView control;  // its fcTL chunk
  std::vector<ByteView> data;
};

struct PngFile {
  // Throws unless the file has a header and a size that CheckedImageSize allows.
  explicit PngFile(ByteView bytes);

  // Samples in a pixel; 0 if there is no such kind of PNG.
  [[nodiscard]] int Channels() const;
  // Nearly every texture is of such a kind, and inflating it is most of a thumbnail's time.
  [[nodiscard]] bool IsUsual() const;

  ImageSize size;
  int depth = 0;  // bits in a sample
  PngColor color = PngColor::kGrey;
  bool interlaced = false;
  bool regular = false;  // its chunks keep to the specification
  bool apple = false;    // CgBI: no zlib framing, and premultiplied BGRA
  ByteView palette;
  ByteView transparency;
  std::vector<ByteView> data;
  std::vector<PngFrame> frames;
};

// The pixels of row `y` from column `x` on, `step` columns apart.
struct PngRow {
  const uint8_t* samples;  // a word past their end may be read
  int width;
  int y;
  int x;
  int step;
};

// Throws if the data is damaged, or the file is neither usual nor regular.
void ForEachPngRow(const PngFile& file, const std::function<void(const PngRow&)>& visit);

}  // namespace rasterd
