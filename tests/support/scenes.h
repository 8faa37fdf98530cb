#pragma once
#include <array>
#include <memory>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "core/base/isa.h"
#include "core/math/portable.h"
#include "core/scene/scene.h"
#include "core/scene/view.h"

// Small scenes, built without a reader.
namespace rasterd {

// Each run of `topology` positions is one primitive.
inline Mesh SoupOf(const std::vector<Vec3f>& positions, Topology topology = Topology::kTriangles) {
  Mesh mesh;
  mesh.topology = topology;
  mesh.positions.assign(positions.begin(), positions.end());
  mesh.indices.resize(positions.size());
  std::iota(mesh.indices.begin(), mesh.indices.end(), 0);
  return mesh;
}

// A rectangle at height z, with (0, 0) of its texture at `left`, `top`.
inline Mesh RectangleOf(float left, float top, float right, float bottom, float z) {
  Mesh mesh = SoupOf({{left, top, z}, {left, bottom, z}, {right, bottom, z}, {right, top, z}});
  mesh.indices = {0, 1, 2, 0, 2, 3};
  mesh.uvs[0] = {{0, 0}, {0, 1}, {1, 1}, {1, 0}};
  return mesh;
}

inline Item ItemOf(Mesh mesh, Material material = {}) {
  return {FinishMesh(std::move(mesh)), std::make_shared<const Material>(std::move(material))};
}

// x and y are pixels from the top left, and z is minus the depth, which may be from 0 to 16.
inline View PixelView(int width, int height) {
  View view{width, height};
  view.projection = Translation({-1, 1, -1}) * Scaling({2.0 / width, -2.0 / height, -0.125});
  return view;
}

// From the origin along -z.
inline View PerspectiveView(int width, int height, double fov, double near, double far) {
  const double focal = 1 / TanDegrees(fov / 2);
  View view{width, height};
  view.projection.rows = {{{focal * height / width, 0, 0, 0},
                           {0, focal, 0, 0},
                           {0, 0, (far + near) / (near - far), 2 * far * near / (near - far)},
                           {0, 0, -1, 0}}};
  return view;
}

// Calls `test` with each instruction set in use, and leaves the best one so.
template <class Test>
void ForEachIsa(const Test& test) {
  for (const Isa isa : SupportedIsas()) {
    UseIsa(isa);
    test(std::string(IsaName(isa)));
  }
}

}  // namespace rasterd
