#include "core/scene/shapes.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>

namespace rasterd {
namespace {

struct Solid {
  Shape shape;
  double volume;
  Vec3 low, high;
};

// Of a prism with 64 sides.
double PrismVolume(double radius, double height) {
  return 32 * std::sin(std::numbers::pi / 32) * radius * radius * height;
}

TEST(Shapes, TurnedOnesAreClosedAndFaceOutwardsAndHaveTheirStatedSizes) {
  const double arrow = PrismVolume(0.025, 0.8) + PrismVolume(0.07, 0.2) / 3;
  for (const Solid& solid :
       {Solid{Shape::kCylinder, PrismVolume(0.5, 1), {-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}},
        Solid{Shape::kCone, PrismVolume(0.5, 1) / 3, {-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}},
        Solid{Shape::kArrow, arrow, {-0.07, 0, -0.07}, {0.07, 1, 0.07}},
        Solid{Shape::kAxes, 3 * arrow, {-0.07, -0.07, -0.07}, {1, 1, 1}}}) {
    SCOPED_TRACE(static_cast<int>(solid.shape));
    const std::shared_ptr<const Mesh> mesh = MakeShape(solid.shape);
    EXPECT_LT(Length(mesh->bounds.Centre() - (solid.low + solid.high) / 2), 1e-7);
    EXPECT_LT(Length(mesh->bounds.Size() - (solid.high - solid.low)), 1e-7);
    ASSERT_EQ(mesh->uvs[0].size(), mesh->positions.size());
    EXPECT_TRUE(std::ranges::all_of(mesh->uvs[0], [](Vec2f uv) {
      return std::min(uv.x, uv.y) >= 0 && std::max(uv.x, uv.y) <= 1;
    }));

    double volume = 0;
    std::map<std::array<float, 6>, int> edges;
    for (size_t i = 0; i < mesh->indices.size(); ++i) {
      const auto corner = [&](size_t k) {
        return mesh->positions[mesh->indices[i / 3 * 3 + (i + k) % 3]];
      };
      const Vec3f a = corner(0);
      const Vec3f b = corner(1);
      const Vec3f face = Cross(b - a, corner(2) - a);
      ASSERT_NEAR(Dot(Normalize(face), mesh->normals[mesh->indices[i]]), 1, 0.002);
      volume += Dot(Widen(face), Widen(a)) / 18;  // each triangle comes three times
      ++edges[{a.x, a.y, a.z, b.x, b.y, b.z}];
      --edges[{b.x, b.y, b.z, a.x, a.y, a.z}];
    }
    EXPECT_NEAR(volume / solid.volume, 1, 1e-5);
    EXPECT_TRUE(std::ranges::all_of(edges, [](const auto& edge) { return edge.second == 0; }));
  }
}

}  // namespace
}  // namespace rasterd
