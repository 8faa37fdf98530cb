#include "core/shade/effects/ground_shadow.h"

#include <algorithm>
#include <utility>

#include "core/shade/effects/depth_image.h"
#include "core/shade/effects/hidden_sky.h"

namespace rasterd {
namespace {

constexpr int kTexelsInCell = 3;
constexpr int kSide = kTexelsInCell * kSkyCells;

// How far both views start from the model.
double ClearanceOf(const Ground& ground) { return ground.side; }

// Replaces each value by mix(before, value, after), along columns and then along rows. The border's
// own values stand for what is beyond it.
template <class Mix>
void Filter(Image<float>& image, int times, const Mix& mix) {
  const int last = image.width - 1;
  Buffer<float> row(image.width + 2);
  Image<float> out(image.width, image.height);
  for (int pass = 0; pass < times; ++pass) {
    for (int y = 0; y <= last; ++y) {
      const float* above = image.Row(std::max(y - 1, 0));
      const float* below = image.Row(std::min(y + 1, last));
      for (int x = 0; x <= last; ++x) row[x + 1] = mix(above[x], image.At(x, y), below[x]);
      row.front() = row[1];
      row.back() = row[last + 1];
      for (int x = 0; x <= last; ++x) out.At(x, y) = mix(row[x], row[x + 1], row[x + 2]);
    }
    std::swap(image, out);
  }
}

void Blur(Image<float>& image, int times) {
  Filter(image, times, [](float a, float b, float c) { return (a + b + c) * (1.0F / 3); });
}

// `x` and `y` are of a texel, which has kTexelsInCell to a cell's side.
float Enlarged(const Image<float>& cells, int x, int y) {
  const auto place = [](int texel) {
    return std::clamp((static_cast<float>(texel) + 0.5F) / kTexelsInCell - 0.5F, 0.0F,
                      kSkyCells - 1.001F);
  };
  const auto left = static_cast<int>(place(x));
  const auto top = static_cast<int>(place(y));
  const auto mix = [](float a, float b, float t) { return a + (b - a) * t; };
  const auto in_row = [&](int row) {
    return mix(cells.At(left, row), cells.At(left + 1, row), place(x) - static_cast<float>(left));
  };
  return mix(in_row(top), in_row(top + 1), place(y) - static_cast<float>(top));
}

Image<Column> FindColumns(const Ground& ground, const Image<float>& looking_up,
                          const Image<float>& looking_down) {
  // A wire hides less than its cells would.
  constexpr int kLeastTexels = 3;
  const auto in_cells = [&](double height) {
    return static_cast<float>(std::clamp(height / ground.side, 0.0, 1e3) * kSkyCells);
  };
  Image<Column> columns(kSkyCells, kSkyCells, Column());
  for (int y = 0; y < kSkyCells; ++y) {
    for (int x = 0; x < kSkyCells; ++x) {
      int texels = 0;
      double up = 0;
      double down = 0;
      for (int i = 0; i < kTexelsInCell * kTexelsInCell; ++i) {
        const int u = x * kTexelsInCell + i % kTexelsInCell;
        const int v = y * kTexelsInCell + i / kTexelsInCell;
        if (looking_up.At(u, v) == kNoDepth || looking_down.At(u, v) == kNoDepth) continue;
        ++texels;
        up += looking_up.At(u, v);
        down += looking_down.At(u, v);
      }
      if (texels < kLeastTexels) continue;
      const float bottom = in_cells(up / texels - ClearanceOf(ground));
      const float top = in_cells(ground.height + ClearanceOf(ground) - down / texels);
      columns.At(x, y) = {bottom, std::max(bottom, top)};
    }
  }
  return columns;
}

// The cells are too coarse for the dark line around a foot, by which the eye sees it stand.
Image<float> FindContact(const Ground& ground, const Image<float>& looking_up) {
  const double per_height = 1 / (0.03 * ground.model_size);
  Image<float> contact(kSide, kSide);
  std::ranges::transform(looking_up.pixels, contact.pixels.begin(), [&](float depth) {
    return static_cast<float>(std::clamp(1 - (depth - ClearanceOf(ground)) * per_height, 0.0, 1.0));
  });
  // Or the blur would leave nothing of a thin leg's.
  Filter(contact, 1, [](float a, float b, float c) { return std::max({a, b, c}); });
  Blur(contact, 4);
  return contact;
}

}  // namespace

View ViewOfGround(const Ground& ground, Looking looking) {
  const bool is_up = looking == Looking::kUp;
  const Vec3 eye = ground.centre +
                   ground.up * (is_up ? -ClearanceOf(ground) : ground.height + ClearanceOf(ground));
  View view = {kSide, kSide};
  view.view = Transpose(FromAxes(ground.right, ground.front, is_up ? -ground.up : ground.up)) *
              Translation(-eye);
  const double depth = ground.height + 2 * ClearanceOf(ground);
  view.projection =
      Translation({0, 0, -1}) * Scaling({2 / ground.side, 2 / ground.side, -2 / depth});
  view.pixel_scale = 0;  // a width in the picture's pixels means nothing here
  return view;
}

GroundShadow::GroundShadow(const Ground& place, const Image<float>& looking_up,
                           const Image<float>& looking_down, double strength)
    : ground(place), darkness(FindContact(place, looking_up)) {
  constexpr float kAtContact = 0.75F;
  // A grey model gives back some of the light that it hides.
  constexpr float kNotBounced = 0.85F;
  Image<float> sky = FindHiddenSky(FindColumns(ground, looking_up, looking_down));
  Blur(sky, 3);
  const auto from_centre = [&](int cell) { return ((cell + 0.5) / kSkyCells - 0.5) * ground.side; };
  for (int y = 0; y < kSkyCells; ++y) {
    for (int x = 0; x < kSkyCells; ++x) {
      const double outside = ground.DistanceOutside(from_centre(x), -from_centre(y));
      const double t = std::max(0.0, 1 - outside / ground.spread);
      sky.At(x, y) *= kNotBounced * static_cast<float>(t * t * (3 - 2 * t));
    }
  }
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      float& texel = darkness.At(x, y);
      texel =
          static_cast<float>(strength) * (1 - (1 - kAtContact * texel) * (1 - Enlarged(sky, x, y)));
    }
  }
}

}  // namespace rasterd
