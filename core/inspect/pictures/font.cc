#include "core/inspect/pictures/font.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/inspect/pictures/palette.h"

namespace rasterd {
namespace {

constexpr float kBaseline = 14;
constexpr float kLetterGap = 3.6F;
constexpr float kSpaceWidth = 3;

// A glyph is its character and then strokes, with a space before each. A stroke is points of two
// base-36 digits, x and y; one after a tilde pulls the line into a parabola. Tall letters start at
// y = 0, short ones at 4, and all stand on 14.
constexpr std::array<std::string_view, 43> kGlyphs = {
    "a 15~2444~74787e 79~080b~0e3e~6e7b",
    "b 000e 44~8489~8e4e~0e09~0444",
    "c 75~6444~0409~0e4e~6e7d",
    "d 808e 44~8489~8e4e~0e09~0444",
    "e 0989~8444~0409~0e4e~6e7d",
    "f 60~20242e 0454",
    "g 848e~8i4i~2i1h 44~8489~8e4e~0e09~0444",
    "h 000e 08~1444~84888e",
    "i 040e 0000",
    "j 343f~3i0i 3030",
    "k 000e 740a 387e",
    "l 000b~0e2e",
    "m 040e 07~0434~64676e 67~6494~c4c7ce",
    "n 040e 08~1444~84888e",
    "o 44~8489~8e4e~0e09~0444",
    "p 040i 44~8489~8e4e~0e09~0444",
    "q 848i 44~8489~8e4e~0e09~0444",
    "r 040e 09~0454",
    "s 65~5434~0406~0849~7a7c~7e4e~1e0d",
    "t 212b~2e5e 0454",
    "u 040a~0e4e~7e8a 848e",
    "v 044e84",
    "w 043e659ec4",
    "x 047e 740e",
    "y 044e 843g~2i0i",
    "z 04740e7e",
    "0 40~8087~8e4e~0e07~0040",
    "1 03404e",
    "2 03~1040~8084~86590e8e",
    "3 02~1040~8083~8737~878a~8e4e~1e0c",
    "4 7e700a9a",
    "5 701007~2646~868a~8e4e~1e0c",
    "6 71~6040~0008~0e4e~8e8a~8646~1609",
    "7 00803e",
    "8 46~1613~1040~7073~7646~060a~0e4e~8e8a~8646",
    "9 1d~2e4e~8e86~8040~0004~0848~7885",
    ". 0d0e",
    ", 1d0g",
    ": 0506 0d0e",
    "; 1516 1d0g",
    "- 0959",
    "+ 0888 444c",
    "_ 0h8h",
};

// The third coordinate is zero.
struct Segment {
  Vec3f from, to;
};

struct Glyph {
  std::vector<Segment> segments;
  float width = 0;
};

Vec3f TakePoint(std::string_view& path) {
  const auto value = [](char c) { return static_cast<float>(c <= '9' ? c - '0' : c - 'a' + 10); };
  const Vec3f point = {value(path[0]), value(path[1]), 0};
  path.remove_prefix(2);
  return point;
}

Glyph GlyphOf(char character) {
  const auto found =
      std::ranges::find_if(kGlyphs, [&](std::string_view glyph) { return glyph[0] == character; });
  if (found == kGlyphs.end()) return {{}, kSpaceWidth};
  Glyph glyph;
  Vec3f at{};
  const auto line_to = [&](Vec3f to) {
    glyph.segments.push_back({at, to});
    glyph.width = std::max({glyph.width, at.x, to.x});
    at = to;
  };
  for (std::string_view path = found->substr(1); !path.empty();) {
    const char kind = path[0];
    if (kind == ' ' || kind == '~') path.remove_prefix(1);
    const Vec3f point = TakePoint(path);
    if (kind == ' ') {
      at = point;
    } else if (kind == '~') {
      constexpr int kSteps = 6;
      const Vec3f start = at;
      const Vec3f end = TakePoint(path);
      for (int step = 1; step <= kSteps; ++step) {
        const float t = static_cast<float>(step) / kSteps;
        line_to(start * ((1 - t) * (1 - t)) + point * (2 * t * (1 - t)) + end * (t * t));
      }
    } else {
      line_to(point);
    }
  }
  return glyph;
}

float Distance(const Glyph& glyph, Vec3f point) {
  float least = 1e6F;
  for (const Segment& segment : glyph.segments) {
    const Vec3f along = segment.to - segment.from;
    const Vec3f offset = point - segment.from;
    const float t = std::clamp(Dot(offset, along) / std::max(Dot(along, along), 1e-6F), 0.0F, 1.0F);
    const Vec3f across = offset - along * t;
    least = std::min(least, Dot(across, across));
  }
  return std::sqrt(least);
}

// Whole pixels, so that a letter looks the same wherever it stands.
int Advance(const Glyph& glyph, const Pen& pen) {
  return static_cast<int>(std::lround((glyph.width + kLetterGap) * pen.height / kBaseline));
}

}  // namespace

int TextWidth(std::string_view text, const Pen& pen) {
  int width = 0;
  for (const char character : text) width += Advance(GlyphOf(character), pen);
  return width;
}

void DrawText(std::string_view text, const Pen& pen, int left, int baseline, Image<Rgba8>& image) {
  const float scale = pen.height / kBaseline;
  const int top = std::max(baseline - static_cast<int>(pen.height + pen.stroke) - 2, 0);
  const int bottom = std::min(baseline + static_cast<int>(pen.height / 2), image.height - 1);
  for (const char character : text) {
    const Glyph glyph = GlyphOf(character);
    const int next = left + Advance(glyph, pen);
    for (int y = top; y <= bottom; ++y) {
      for (int x = std::max(left - 1, 0); x < std::min(next + 1, image.width); ++x) {
        const Vec3f point = {static_cast<float>(x - left - 1) / scale,
                             static_cast<float>(y - baseline + 1) / scale + kBaseline, 0};
        const float ink = (pen.stroke + 1) / 2 - Distance(glyph, point) * scale;
        image.At(x, y) = Mix(image.At(x, y), pen.color, ToCode(ink));
      }
    }
    left = next;
  }
}

}  // namespace rasterd
