#include "core/trace/intersect.h"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "core/math/portable.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"

namespace rasterd {
namespace {

constexpr float kFar = 1e30F;

Vec3 PointIn(Random& random, double reach) {
  const double x = random.Between(-reach, reach);
  const double y = random.Between(-reach, reach);
  return {x, y, random.Between(-reach, reach)};
}

Item ScatteredTriangles(Random& random, int count, double size) {
  std::vector<Vec3f> corners;
  for (int i = 0; i < count; ++i) {
    const Vec3 middle = PointIn(random, 1);
    for (int k = 0; k < 3; ++k) corners.push_back(Narrow(middle + PointIn(random, size)));
  }
  return ItemOf(SoupOf(corners));
}

std::vector<RayHit> HitsOf(const RayScene& scene, const std::vector<Ray>& rays) {
  std::vector<RayHit> hits(rays.size());
  Intersect(scene, rays, hits.data());
  return hits;
}

// By Cramer's rule, on every triangle.
RayHit PlainHit(const RayScene& scene, const Ray& ray) {
  RayHit nearest = {{}, ray.reach};
  for (uint32_t item = 0; item < scene.items.size(); ++item) {
    for (uint32_t triangle = 0; triangle < scene.items[item].mesh->PrimitiveCount(); ++triangle) {
      const auto [a, b, c] = scene.CornersOf(item, triangle);
      const Vec3 along = Widen(b) - Widen(a);
      const Vec3 across = Widen(c) - Widen(a);
      const Vec3 from = Widen(ray.origin) - Widen(a);
      const Vec3 back = -Widen(ray.direction);
      const double volume = Dot(Cross(along, across), back);
      const double second = Dot(Cross(from, across), back) / volume;
      const double third = Dot(Cross(along, from), back) / volume;
      const double distance = Dot(Cross(along, across), from) / volume;
      if (second >= 0 && third >= 0 && second + third <= 1 && distance > ray.start &&
          distance < nearest.distance) {
        nearest = {{item, triangle},
                   static_cast<float>(distance),
                   static_cast<float>(second),
                   static_cast<float>(third)};
      }
    }
  }
  return nearest;
}

void ExpectPlainHits(const RayScene& scene, Random& random, int count) {
  std::vector<Ray> rays;
  std::vector<RayHit> expected;
  int met = 0;
  for (int i = 0; i < count; ++i) {
    const Vec3f origin = Narrow(PointIn(random, 0.1));
    const Vec3 direction = i % 8 == 0 ? Vec3{0, -1, 0} : Normalize(PointIn(random, 1));
    rays.push_back({origin, 0, Narrow(direction), i % 2 == 0 ? kFar : 0.02F});
    expected.push_back(PlainHit(scene, rays.back()));
    met += expected.back().name.item != kNoItem ? 1 : 0;
  }
  EXPECT_TRUE(met > count / 4 && met < count) << met;
  ForEachIsa([&](const std::string& isa) {
    SCOPED_TRACE(isa);
    const std::vector<RayHit> hits = HitsOf(scene, rays);
    for (size_t i = 0; i < hits.size(); ++i) {
      ASSERT_TRUE(hits[i].name == expected[i].name) << i;
      EXPECT_NEAR(hits[i].distance, expected[i].distance, 1e-5);
      EXPECT_NEAR(hits[i].second, expected[i].second, 1e-2);
      EXPECT_NEAR(hits[i].third, expected[i].third, 1e-2);
    }
  });
}

TEST(Intersect, FindsTheNearestOfAllTriangles) {
  Random random(1);
  const std::vector items = {ScatteredTriangles(random, 3000, 0.1),
                             ScatteredTriangles(random, 3, 1)};
  ExpectPlainHits(RayScene(items), random, 300);
}

TEST(Intersect, FindsTheNearestAmongInstances) {
  Random random(2);
  std::vector items(300, ScatteredTriangles(random, 2000, 0.03));
  for (Item& item : items)
    item.transform = Translation(PointIn(random, 1)) * Scaling({0.5, -0.3, 0.4});
  const RayScene scene(items);
  ASSERT_EQ(scene.instances.size(), items.size());
  ExpectPlainHits(scene, random, 10);
}

TEST(Intersect, NoRaySlipsThroughAnEdgeOrACorner) {
  constexpr int kSteps = 24;
  const auto on_ball = [](int ring, int step) {
    const double radius = ring % kSteps == 0 ? 0 : SinDegrees(180.0 * ring / kSteps);
    const double azimuth = 360.0 * (step % kSteps) / kSteps;
    return Narrow({radius * CosDegrees(azimuth), CosDegrees(180.0 * ring / kSteps),
                   radius * SinDegrees(azimuth)});
  };
  std::vector<Vec3f> corners;
  for (int ring = 0; ring < kSteps; ++ring) {
    for (int step = 0; step < kSteps; ++step) {
      corners.insert(corners.end(),
                     {on_ball(ring, step), on_ball(ring + 1, step), on_ball(ring + 1, step + 1),
                      on_ball(ring, step), on_ball(ring + 1, step + 1), on_ball(ring, step + 1)});
    }
  }
  const std::vector items = {ItemOf(SoupOf(corners))};
  const RayScene scene(items);
  Random random(3);
  std::vector<Ray> rays;
  for (uint32_t triangle = 0; triangle < corners.size() / 3; ++triangle) {
    const auto [a, b, c] = scene.CornersOf(0, triangle);
    for (const Vec3f aim : {a, (a + b) / 2, (a + c) / 2, b + (c - b) * 0.3F}) {
      for (const Vec3f origin : {Vec3f{0, 0, 0}, Narrow(PointIn(random, 0.1))})
        rays.push_back({origin, 0, aim - origin, kFar});
    }
  }
  ForEachIsa([&](const std::string& isa) {
    SCOPED_TRACE(isa);
    for (const RayHit& hit : HitsOf(scene, rays)) ASSERT_NEAR(hit.distance, 1, 1e-5);
  });
}

TEST(Intersect, CopesWithTrianglesThatNoPlaneParts) {
  std::vector<Vec3f> corners;
  for (int i = 0; i < 5000; ++i) {
    // Many are the same, and the rest shrink towards one point.
    const float size = std::ldexp(1.0F, -(i < 100 ? i : 0));
    corners.insert(corners.end(), {{size, size, 0}, {2 * size, size, 0}, {size, 2 * size, 0}});
  }
  const std::vector items = {ItemOf(SoupOf(corners))};
  const RayScene scene(items);
  const Vec3f origin = Narrow(TransformPoint(scene.from_world, {1.2, 1.2, 1}));
  EXPECT_TRUE((HitsOf(scene, {{origin, 0, {0, 0, -1}, kFar}})[0].name == TriangleName{0, 0}));
}

}  // namespace
}  // namespace rasterd
