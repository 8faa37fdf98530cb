#include "core/shade/effects/ground_shadow.h"

#include <algorithm>
#include <array>

#include "core/base/parallel.h"
#include "core/scene/extent.h"
#include "core/scene/framed_scene.h"

namespace rasterd {
namespace {

constexpr int kSide = 192;
// The square is wider than the model by this share of its size, which holds the widest blur.
constexpr double kBorder = 0.4;

// One part of the shadow. Lengths are shares of the model's size.
struct Layer {
  double height;  // what is higher casts nothing
  double blur;
  float darkness;
};
constexpr std::array<Layer, 3> kLayers = {
    {{0.04, 0.008, 0.4F}, {0.2, 0.025, 0.4F}, {1.5, 0.055, 0.35F}}};

// Blurs the columns with a box, and transposes.
Image<float> BlurAndTurn(const Image<float>& image, int radius) {
  Image<float> out(kSide, kSide);
  std::array<float, kSide> sums{};
  for (int y = -radius; y < kSide; ++y) {
    const auto add = [&](int row, float sign) {
      if (row < 0 || row >= kSide) return;
      for (int x = 0; x < kSide; ++x) sums[x] += sign * image.At(x, row);
    };
    add(y + radius, 1);
    add(y - radius - 1, -1);
    if (y < 0) continue;
    for (int x = 0; x < kSide; ++x) out.At(y, x) = sums[x] / static_cast<float>(2 * radius + 1);
  }
  return out;
}

Image<float> Cast(const Layer& layer, const Ground& ground, const Image<float>& depths) {
  Image<float> image(kSide, kSide);
  std::ranges::transform(depths.pixels, image.pixels.begin(), [&](float depth) {
    const double height = (depth - ground.side) / (layer.height * ground.model_size);
    return layer.darkness * static_cast<float>(std::clamp(1 - height, 0.0, 1.0));
  });
  const int radius =
      std::max(1, static_cast<int>(layer.blur * ground.model_size / ground.side * kSide));
  // Three boxes each way are close to a Gaussian.
  for (int pass = 0; pass < 6; ++pass) image = BlurAndTurn(image, radius);
  return image;
}

}  // namespace

std::optional<Ground> Ground::Under(const Scene& scene) {
  const auto axis = [&](Vec3 v) { return TransformDirection(scene.upright, v); };
  const Vec3 right = axis({1, 0, 0});
  const Vec3 up = axis({0, 1, 0});
  const Vec3 front = axis({0, 0, 1});
  const std::optional<Scene> body = FindFramed(scene, Framed::kSubject).scene;
  const std::vector<double> reach =
      Reach(body ? body->items : scene.items, std::array{right, -right, up, -up, front, -front});
  const double footprint = std::max(reach[0] + reach[1], reach[4] + reach[5]);
  if (!(footprint > 0)) return std::nullopt;
  const double size = std::max(footprint, (footprint + reach[2] + reach[3]) / 2);
  const Vec3 centre =
      right * ((reach[0] - reach[1]) / 2) + front * ((reach[4] - reach[5]) / 2) - up * reach[3];
  return Ground{centre, right, up, front, footprint + kBorder * size, size};
}

View Ground::FromBelow() const {
  View view = {kSide, kSide};
  view.view = Transpose(FromAxes(right, front, -up)) * Translation(up * side - centre);
  // Depths from 0 to four sides, which is past the top of the model.
  view.projection = Translation({0, 0, -1}) * Scaling({2 / side, 2 / side, -0.5 / side});
  view.pixel_scale = 0;  // a width in the picture's pixels means nothing here
  return view;
}

GroundShadow::GroundShadow(const Ground& place, const Image<float>& depths)
    : ground(place), darkness(kSide, kSide) {
  std::array<Image<float>, kLayers.size()> layers;
  ParallelFor(layers.size(), [&](size_t i) { layers[i] = Cast(kLayers[i], ground, depths); });
  for (size_t i = 0; i < darkness.pixels.size(); ++i) {
    float light = 1;
    for (const Image<float>& layer : layers) light *= 1 - layer.pixels[i];
    darkness.pixels[i] = 1 - light;
  }
}

}  // namespace rasterd
