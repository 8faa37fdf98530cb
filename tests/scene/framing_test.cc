#include "core/scene/framing.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <map>

#include "core/base/isa.h"
#include "core/scene/default_lights.h"
#include "core/scene/extent.h"
#include "core/scene/pose.h"
#include "core/scene/shapes.h"
#include "tests/support/random.h"

namespace rasterd {
namespace {

Vec3 RandomVector(Random& random, double size) {
  return {random.Between(-size, size), random.Between(-size, size), random.Between(-size, size)};
}

// A few clouds of odd sizes and shapes, each with vertices that are not finite.
Scene RandomClouds(Random& random) {
  Scene scene;
  for (int cloud = random.Below(3); cloud >= 0; --cloud) {
    Mesh mesh = {.topology = Topology::kPoints};
    mesh.positions = {{std::numeric_limits<float>::infinity(), 0, 0}, {0, std::nanf(""), 900}};
    for (int i = random.Below(700) + 3; i > 0; --i) {
      mesh.positions.push_back(Narrow(RandomVector(random, 1)));
    }
    const Vec3 axis = RandomVector(random, 1);
    scene.items.push_back(
        {FinishMesh(std::move(mesh)), std::make_shared<const Material>(),
         Translation(RandomVector(random, 5)) * Rotation({axis.x, axis.y, axis.z, 1}) *
             Scaling(RandomVector(random, 4))});
  }
  return scene;
}

// The box of the vertices in normalized device coordinates.
Bounds Projected(const Scene& scene, const Camera& camera, int width, int height) {
  const View view = ResolveCamera(camera, scene, {}, width, height).view;
  Bounds bounds;
  for (const Item& item : scene.items) {
    const Mat4 to_clip = view.projection * view.view * item.transform;
    for (const Vec3f p : item.mesh->positions) {
      const Vec4 clip = to_clip * Vec4{p.x, p.y, p.z, 1};
      bounds.Add(Vec3{clip.x, clip.y, clip.z} / clip.w);
    }
  }
  return bounds;
}

OrbitCamera RandomOrbit(Random& random) {
  return {random.Between(-180, 180), random.Between(-90, 90), random.Between(10, 90),
          random.Between(0, 0.2),
          random.Below(4) == 0 ? Projection::kOrthographic : Projection::kPerspective};
}

TEST(Reach, EqualsAPlainMaximumOnEveryInstructionSet) {
  Random random(1);
  const Isa best = CurrentIsa();
  for (int round = 0; round < 20; ++round) {
    const Scene scene = RandomClouds(random);
    const std::vector<Vec3> direction = {RandomVector(random, 1)};
    double expected = -Bounds::kInfinity;
    for (const Item& item : scene.items) {
      for (const Vec3f p : item.mesh->positions) {
        if (!IsFinite(p)) continue;
        expected = std::max(expected, Dot(direction[0], TransformPoint(item.transform, Widen(p))));
      }
    }
    const double reach = Reach(scene.items, direction)[0];
    EXPECT_NEAR(reach, expected, 1e-5);
    for (const Isa isa : SupportedIsas()) {
      UseIsa(isa);
      EXPECT_EQ(Reach(scene.items, direction)[0], reach) << IsaName(isa);
    }
    UseIsa(best);
  }
}

TEST(Orbit, CentresTheVerticesTouchesTheMarginAndCutsNothing) {
  Random random(2);
  for (int round = 0; round < 200; ++round) {
    const Scene scene = RandomClouds(random);
    const OrbitCamera orbit = RandomOrbit(random);
    const Bounds box = Projected(scene, orbit, 100 + random.Below(200), 100 + random.Below(200));
    EXPECT_NEAR(box.Centre().x, 0, 0.004);
    EXPECT_NEAR(box.Centre().y, 0, 0.004);
    EXPECT_NEAR(std::max(box.high.x, box.high.y), 1 - 2 * orbit.margin, 1e-4);
    EXPECT_GT(box.low.z, -1);
    EXPECT_LT(box.high.z, 1);
  }
}

TEST(Orbit, FacesTheFrontAtAzimuthZeroAndTheRightAtNinety) {
  Scene scene = {.items = {{MakeShape(Shape::kCube), std::make_shared<const Material>()}}};
  const auto side = [&](double azimuth) {
    return Normalize(FrameOrbit({azimuth, 0}, scene, 1).eye);
  };
  EXPECT_EQ(side(0), (Vec3{0, 0, 1}));
  EXPECT_EQ(side(90), (Vec3{1, 0, 0}));
  scene.upright = Upright({0, 0, 1});
  EXPECT_EQ(side(0), (Vec3{0, -1, 0}));
  EXPECT_EQ(side(90), (Vec3{1, 0, 0}));
}

TEST(Turntable, HoldsTheSceneInEveryViewAndNearlyFillsOne) {
  Random random(3);
  for (int round = 0; round < 20; ++round) {
    const Scene scene = RandomClouds(random);
    const OrbitCamera orbit = RandomOrbit(random);
    const std::vector<LookAtCamera> cameras = FrameTurntable(orbit, scene, 1.5, 36);
    double widest = 0;
    for (const LookAtCamera& camera : cameras) {
      const Bounds box = Projected(scene, camera, 300, 200);
      widest = std::max({widest, -box.low.x, -box.low.y, box.high.x, box.high.y});
      EXPECT_NEAR(Length(camera.eye - camera.target), Length(cameras[0].eye - cameras[0].target),
                  1e-9);
    }
    EXPECT_LE(widest, 1 - 2 * orbit.margin + 1e-6);
    EXPECT_GT(widest, 0.95 * (1 - 2 * orbit.margin));
  }
}

TEST(Shapes, AreOneUnitAcrossAndFaceOutwardsAndAllButThePlaneAreClosed) {
  for (const Shape shape : {Shape::kCube, Shape::kSphere, Shape::kPlane, Shape::kTorus}) {
    const std::shared_ptr<const Mesh> mesh = MakeShape(shape);
    EXPECT_EQ(mesh->bounds.Centre(), (Vec3{0, 0, 0}));
    EXPECT_EQ(mesh->bounds.Size().x, 1);
    std::map<std::array<float, 6>, int> edges;
    for (size_t i = 0; i < mesh->indices.size(); ++i) {
      const auto corner = [&](size_t k) {
        return mesh->positions[mesh->indices[i / 3 * 3 + (i + k) % 3]];
      };
      const Vec3f a = corner(0);
      const Vec3f b = corner(1);
      ASSERT_GT(Dot(Normalize(Cross(b - a, corner(2) - a)), mesh->normals[mesh->indices[i]]), 0.9);
      ++edges[{a.x, a.y, a.z, b.x, b.y, b.z}];
      --edges[{b.x, b.y, b.z, a.x, a.y, a.z}];
    }
    const bool closed =
        std::ranges::all_of(edges, [](const auto& edge) { return edge.second == 0; });
    EXPECT_EQ(closed, shape != Shape::kPlane);
  }
}

TEST(ModelLights, AreDimmedTogetherOnlyWhenTheyWouldBurnOut) {
  const Bounds bounds = {{-1, 0, 0}, {1, 0, 0}};
  std::vector<Light> lights = {
      {.type = LightType::kDirectional, .intensity = 1},
      {.type = LightType::kPoint, .intensity = 50, .position = {0, 10, 0}}};
  DimToFit(lights, bounds);
  EXPECT_EQ(lights[0].intensity, 1);
  lights[1].intensity = 99'900;
  DimToFit(lights, bounds);
  EXPECT_DOUBLE_EQ(lights[0].intensity, 0.002);
  EXPECT_DOUBLE_EQ(lights[1].intensity, 199.8);
}

}  // namespace
}  // namespace rasterd
