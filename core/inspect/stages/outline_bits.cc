#include "core/inspect/stages/outline_bits.h"

#include "core/raster/line.h"

namespace rasterd {
namespace {

// The line between any two pixels of an 8 by 8 square, which are numbered by rows.
struct ShortLines {
  ShortLines() {
    const auto vertex = [](int pixel) {
      return ScreenVertex{}.MovedTo(pixel % 8 * kSubpixels, pixel / 8 * kSubpixels);
    };
    for (int from = 0; from < 64; ++from) {
      for (int to = 0; to <= from; ++to) {
        Line(vertex(from), vertex(to)).ForEachPixel({0, 0, 7, 7}, [&](const Line::Pixel& pixel) {
          bits[from][to] |= uint64_t{1} << (8 * pixel.y + pixel.x);
        });
        bits[to][from] = bits[from][to];
      }
    }
  }

  std::array<std::array<uint64_t, 64>, 64> bits{};
};

}  // namespace

bool OutlineBits::TryToDraw(const Primitive& primitive) {
  const Box box = BoxOf(primitive.corners).Shifted(kSubpixelBits);
  const int x = box.left - left_;
  const int y = box.top - top_;
  if (std::max(box.right - box.left, box.bottom - box.top) >= kSide || primitive.tags.cut ||
      primitive.Shape() != Topology::kTriangles || std::max<unsigned>(x, y) >= kSpan - kSide) {
    return false;
  }
  const auto pixel_of = [&](const ScreenVertex& corner) {
    return ((corner.y >> kSubpixelBits) - box.top) * kSide + (corner.X() >> kSubpixelBits) -
           box.left;
  };
  static const ShortLines kLines;
  const int a = pixel_of(primitive.corners[0]);
  const int b = pixel_of(primitive.corners[1]);
  const int c = pixel_of(primitive.corners[2]);
  const uint64_t outline = kLines.bits[a][b] | kLines.bits[b][c] | kLines.bits[c][a];
  const int shift = x % kSide;
  const uint64_t in_first_strip = (uint64_t{0xFF} >> shift) * 0x0101010101010101;
  AddSquare(x / kSide, y, (outline & in_first_strip) << shift);
  AddSquare(x / kSide + 1, y, (outline & ~in_first_strip) >> (kSide - shift));
  return true;
}

void OutlineBits::AddSquare(int strip, int y, uint64_t bits) {
  bits |= SquareAt(strip, y);
  std::memcpy(&strips_[strip][y], &bits, sizeof bits);
}

}  // namespace rasterd
