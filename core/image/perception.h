#pragma once
#include <algorithm>
#include <array>

// How a difference looks. A colour is sRGB-coded RGBA with straight alpha, from 0 to 1.
namespace rasterd::perception {

using Rgba = std::array<float, 4>;

// Red, green and blue over black.
inline Rgba Premultiplied(const Rgba& c) { return {c[0] * c[3], c[1] * c[3], c[2] * c[3], c[3]}; }

inline float Luma(const Rgba& c) { return 0.298895F * c[0] + 0.586622F * c[1] + 0.114483F * c[2]; }

// Kotsarenko and Ramos's weighted YIQ distance (2010), scaled to end at 1, and squared. It is the
// larger of those over black and over white, so that no colour passes for transparency.
inline float SquaredDistance(const Rgba& first, const Rgba& second) {
  constexpr float kLargest = 35215.0F / (255 * 255);
  const Rgba a = Premultiplied(first);
  const Rgba b = Premultiplied(second);
  const Rgba step = {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]};
  const float i = 0.595978F * step[0] - 0.274176F * step[1] - 0.321802F * step[2];
  const float q = 0.211470F * step[0] - 0.522617F * step[1] + 0.311147F * step[2];
  const float over_black = Luma(step);
  const float over_white = over_black - step[3];
  const float y_squared = std::max(over_black * over_black, over_white * over_white);
  return (0.5053F * y_squared + 0.299F * i * i + 0.1957F * q * q) / kLargest;
}

// Over middle grey, so that the edges of both dark and light objects are slopes.
inline float Brightness(const Rgba& c) { return (Luma(c) - 0.5F) * c[3]; }

template <class Picture, class Visit>
void ForNeighbours(const Picture& picture, int x, int y, const Visit& visit) {
  for (int ny = std::max(y - 1, 0); ny <= std::min(y + 1, picture.Height() - 1); ++ny) {
    for (int nx = std::max(x - 1, 0); nx <= std::min(x + 1, picture.Width() - 1); ++nx) {
      if (nx != x || ny != y) visit(nx, ny);
    }
  }
}

// Whether three neighbours have the pixel's very colour.
template <class Picture>
bool IsFlat(const Picture& picture, int x, int y) {
  const Rgba own = picture.Color(x, y);
  int alike = 0;
  ForNeighbours(picture, x, y, [&](int nx, int ny) { alike += picture.Color(nx, ny) == own; });
  return alike >= 3;
}

// Vysniauskas's test (2009): the pixel lies on a slope of brightness, and one end of that slope is
// in an area that is flat in both pictures.
template <class Picture>
bool IsAntialiased(const Picture& picture, const Picture& other, int x, int y) {
  struct End {
    float rise = 0;
    int x = 0;
    int y = 0;
  };
  const float own = Brightness(picture.Color(x, y));
  End low;
  End high;
  int level = 0;
  ForNeighbours(picture, x, y, [&](int nx, int ny) {
    const End end = {Brightness(picture.Color(nx, ny)) - own, nx, ny};
    level += end.rise == 0;
    if (end.rise < low.rise) low = end;
    if (end.rise > high.rise) high = end;
  });
  if (level >= 3 || low.rise == 0 || high.rise == 0) return false;
  const auto is_flat = [&](const End& end) {
    return IsFlat(picture, end.x, end.y) && IsFlat(other, end.x, end.y);
  };
  return is_flat(low) || is_flat(high);
}

}  // namespace rasterd::perception
