#pragma once
#include <fmt/core.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "core/math/bounds.h"
#include "core/math/matrix.h"
#include "tests/proto/rendered.h"

// Small models for tests, written as OBJ.
namespace rasterd {

using Polygon3 = std::vector<Vec3>;

// With corners of its own.
inline std::string ObjFace(const Polygon3& corners, const Mat4& transform = {}) {
  std::string vertices;
  std::string face = "f";
  for (int i = 0; i < std::ssize(corners); ++i) {
    const Vec3 p = TransformPoint(transform, corners[i]);
    vertices += fmt::format("v {:.7f} {:.7f} {:.7f}\n", p.x, p.y, p.z);
    face += fmt::format(" {}", i - std::ssize(corners));
  }
  return vertices + face + "\n";
}

// It faces +Z.
inline Polygon3 Square(double half, double z = 0) {
  return {{-half, -half, z}, {half, -half, z}, {half, half, z}, {-half, half, z}};
}

// Of `cells` by `cells` squares that face up, at the heights that height(x, z) gives.
template <class Height>
std::string ObjGround(double half, int cells, const Height& height) {
  std::string text;
  for (int cell = 0; cell < cells * cells; ++cell) {
    const auto corner = [&](int right, int ahead) {
      const int row = cell / cells + ahead;
      const double x = half * (2.0 * (cell % cells + right) / cells - 1);
      const double z = half * (2.0 * row / cells - 1);
      return Vec3{x, height(x, z), z};
    };
    text += ObjFace({corner(0, 0), corner(0, 1), corner(1, 1), corner(1, 0)});
  }
  return text;
}

inline std::string ObjGround(double half, int cells = 1) {
  return ObjGround(half, cells, [](double /*x*/, double /*z*/) { return 0.0; });
}

// `top` comes before the top face's text.
inline std::string ObjBox(Vec3 low, Vec3 high, const std::string& top = "") {
  constexpr std::array<std::array<int, 4>, 6> kFaces = {
      {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}}};
  const Bounds box = {low, high};
  std::string text;
  for (const auto& [a, b, c, d] : kFaces) {
    if (a == 2) text += top;
    text += ObjFace({box.Corner(a), box.Corner(b), box.Corner(c), box.Corner(d)});
  }
  return text;
}

// "a.obj", with these materials.
inline std::unique_ptr<TestSource> ObjSource(const std::string& obj) {
  auto source = std::make_unique<TestSource>("a.obj", "mtllib a.mtl\n" + obj);
  source->Add("a.mtl",
              "newmtl red\nKd 1 0 0\nnewmtl green\nKd 0 1 0\n"
              "newmtl red_glass\nKd 1 0 0\nd 0.5\nnewmtl green_glass\nKd 0 1 0\nd 0.5\n");
  return source;
}

}  // namespace rasterd
