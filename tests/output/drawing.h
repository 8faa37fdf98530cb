#pragma once
#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string>

#include "core/inspect/stages/stages.h"
#include "core/inspect/stages/surface_values.h"
#include "core/output/renderer.h"
#include "core/scene/shapes.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"

namespace rasterd {

inline constexpr Pipeline kPlain = {.antialias = Antialias::kNone, .shading = Shading::kUnlit};

template <class Change>
Pipeline PlainWith(const Change& change) {
  Pipeline pipeline = kPlain;
  change(pipeline);
  return pipeline;
}

inline Scene SceneOf(std::initializer_list<Item> items) { return {.items = items}; }

// With every channel.
inline Frame Drawn(const Scene& scene, const View& view, const Pipeline& pipeline = kPlain) {
  return Renderer(scene, pipeline).Draw(view, Channels().set());
}

// Each row as digits, with a dot for zero, and a slash after it.
template <class T>
std::string Rows(const Image<T>& image) {
  std::string text;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) text += ".123456789"[std::min<T>(image.At(x, y), 9)];
    text += '/';
  }
  return text;
}

// A floor at y = -1 from z = -near to -far, with v rising away from the camera.
inline Mesh FloorOf(float half_width, float near, float far) {
  Mesh mesh = RectangleOf(0, 0, 0, 0, 0);
  mesh.positions = {{-half_width, -1, -near},
                    {-half_width, -1, -far},
                    {half_width, -1, -far},
                    {half_width, -1, -near}};
  return mesh;
}

inline Material TexturedWith(std::shared_ptr<const Texture> texture) {
  Material material{.base_color = kWhite};
  material.Map(MapKind::kBaseColor).texture = std::move(texture);
  return material;
}

// Primitives of all sizes around the camera of PerspectiveView, with every attribute.
inline Mesh RandomMesh(Random& random, Topology topology, int count) {
  const auto number = [&](double low, double high) {
    return static_cast<float>(random.Between(low, high));
  };
  std::vector<Vec3f> positions;
  for (int i = 0; i < count; ++i) {
    const Vec3f centre = {number(-3, 3), number(-3, 3), number(-9, 1)};
    const double reach = std::array{0.01, 0.1, 0.6, 4.0}[random.Below(4)];
    for (int k = 0; k < static_cast<int>(topology); ++k) {
      positions.push_back(
          centre + Vec3f{number(-reach, reach), number(-reach, reach), number(-reach, reach)});
    }
  }
  Mesh mesh = SoupOf(positions, topology);
  for (size_t i = 0; i < positions.size(); ++i) {
    mesh.uvs[0].push_back({number(-2, 2), number(-2, 2)});
    mesh.colors.push_back({number(0, 1), number(0, 1), number(0, 1), number(0, 1)});
  }
  return mesh;
}

inline Scene RandomScene(Random& random) {
  Scene scene;
  for (const AlphaMode mode : {AlphaMode::kOpaque, AlphaMode::kBlend, AlphaMode::kMask}) {
    for (const Topology topology : {Topology::kTriangles, Topology::kLines, Topology::kPoints}) {
      Material material = random.Below(2) == 0 ? TexturedWith(MakeChecker()) : Material();
      material.alpha_mode = mode;
      material.double_sided = random.Below(2) == 0;
      Mesh mesh = RandomMesh(random, topology, topology == Topology::kTriangles ? 90 : 10);
      mesh.positions[0].x = NAN;
      mesh.uvs[0][random.Below(10)] = {INFINITY, NAN};
      mesh.colors[random.Below(10)].g = NAN;
      mesh.point_size = 0.3F;
      scene.items.push_back(ItemOf(mesh, material));
    }
  }
  scene.lights = {{.intensity = 0.2}, {.type = LightType::kDirectional}};
  return scene;
}

inline Pipeline RandomPipeline(Random& random) {
  const auto mostly = [&] { return random.Below(3) != 0; };
  return {mostly(),
          static_cast<Cull>(random.Below(4)),
          random.Below(9),
          static_cast<FillRule>(random.Below(3)),
          mostly(),
          mostly(),
          static_cast<Filter>(random.Below(4)),
          static_cast<Antialias>(random.Below(3)),
          static_cast<Shading>(random.Below(4)),
          !mostly(),
          !mostly()};
}

inline View RandomView(Random& random) {
  const int width = 1 + random.Below(140);
  return PerspectiveView(width, 1 + random.Below(90), 60, 0.7, 8);
}

}  // namespace rasterd
