#pragma once
#include <cmath>
#include <numbers>

#include "core/output/renderer.h"
#include "core/scene/shapes.h"
#include "core/shade/pbr/environment_map.h"
#include "tests/support/scenes.h"

// Scenes whose pixels under pbr shading can be worked out by formula.
namespace rasterd::pbr_scenes {

inline constexpr double kPi = std::numbers::pi;
inline constexpr int kSide = 65;
inline constexpr int kMiddle = kSide / 2;
inline constexpr Color kBlack = {0, 0, 0, 1};
// Light reaches the picture as it is.
inline const Look kPlain = {
    .environment = EnvironmentKind::kNone, .tone_map = ToneMap::kNone, .ambient_occlusion = false};

inline Mat4 Turn(Vec3 axis, double degrees) {
  const Vec3 v = axis * SinDegrees(degrees / 2);
  return Rotation({v.x, v.y, v.z, CosDegrees(degrees / 2)});
}

// Sees x and y from -1 to 1, along -z.
inline View Orthographic(int side = kSide) {
  return {side, side, Translation({0, 0, -5}), Translation({0, 0, -1}) * Scaling({1, 1, -0.2})};
}

inline View Perspective(int side) {
  View view = PerspectiveView(side, side, 30, 1, 10);
  view.view = Translation({0, 0, -4});
  return view;
}

inline Item Placed(Item item, const Mat4& transform) {
  item.transform = transform;
  return item;
}

inline Item Wall(const Material& material, float z = 0) {
  return ItemOf(RectangleOf(-3, 3, 3, -3, z), material);
}

inline Item Solid(Shape shape, const Material& material,
                  const Mat4& transform = Scaling({2, 2, 2})) {
  return {MakeShape(shape), std::make_shared<const Material>(material), transform};
}

inline Material Matte(float grey = 1) {
  return {.base_color = {grey, grey, grey, 1}, .specular = 0};
}

inline Material Unlit(Color color) { return {.base_color = color, .unlit = true}; }

inline Light Ambient(double intensity) { return {.intensity = intensity}; }

inline Light Sun(double intensity, Vec3 direction = {0, 0, -1}) {
  return {.type = LightType::kDirectional, .intensity = intensity, .direction = direction};
}

inline Material Mapped(Material material, MapKind kind, const Image<Rgba8>& image,
                       ColorSpace space = ColorSpace::kLinear) {
  material.Map(kind).texture = std::make_shared<const Texture>(MakeTexture(image, space));
  return material;
}

inline Image<Rgba8> Draw(const Scene& scene, const View& view = Orthographic(),
                         Channels channels = Only(Channel::kColor)) {
  return Renderer(scene, {}).Draw(view, channels).color;
}

inline Rgba8 Middle(std::vector<Item> items, std::vector<Light> lights, const Look& look = kPlain) {
  return Draw({.items = std::move(items), .lights = std::move(lights), .look = look})
      .At(kMiddle, kMiddle);
}

inline double Code(double linear) { return 255 * LinearToSrgb(linear); }

inline int LargestDifference(const Image<Rgba8>& a, const Image<Rgba8>& b) {
  int largest = 0;
  for (size_t i = 0; i < a.pixels.size(); ++i) {
    largest = std::max(largest, std::abs(a.pixels[i].g - b.pixels[i].g));
  }
  return largest;
}

inline Look LitBy(Image<Vec3f> image) {
  Look look = kPlain;
  look.environment = EnvironmentKind::kImage;
  look.environment_map = std::make_shared<const EnvironmentMap>(std::move(image));
  return look;
}

}  // namespace rasterd::pbr_scenes
