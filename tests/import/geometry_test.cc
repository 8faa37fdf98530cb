#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/parallel.h"
#include "core/mesh/normals.h"
#include "core/mesh/triangulate.h"
#include "core/mesh/vertices.h"
#include "core/mesh/weld.h"
#include "mesh_helpers.h"
#include "tests/support/random.h"

namespace rasterd {
namespace {

// A triangle outside the polygon would add to this, so the right area means an exact cover.
double TriangulatedArea(const std::vector<Vec3f>& corners) {
  Mesh mesh;
  mesh.positions.assign(corners.begin(), corners.end());
  mesh.indices.resize(3 * (corners.size() - 2));
  TriangulatePolygon(corners, mesh.indices);
  return AreaOf(mesh);
}

void ExpectAreaFromEveryStart(std::vector<Vec3f> corners, double area) {
  for (int direction = 0; direction < 2; ++direction) {
    for (size_t start = 0; start < corners.size(); ++start) {
      EXPECT_NEAR(TriangulatedArea(corners), area, 1e-9) << "from corner " << start;
      std::rotate(corners.begin(), corners.begin() + 1, corners.end());
    }
    std::ranges::reverse(corners);
  }
}

TEST(Triangulate, ConcavePolygonKeepsItsNotchFromAnyStart) {
  ExpectAreaFromEveryStart({{0, 0}, {3, 0}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}}, 7);
  ExpectAreaFromEveryStart({{0, 0}, {2, 1}, {4, 0}, {2, 3}}, 4);
}

TEST(Triangulate, RepeatedAndCollinearCornersCoverNothing) {
  ExpectAreaFromEveryStart({{0, 0},
                            {0, 0},
                            {1, 0},
                            {3, 0},
                            {3, 3},
                            {2, 3},
                            {2, 1},
                            {2, 1},
                            {1, 1},
                            {1, 2},
                            {1, 3},
                            {0, 3},
                            {0, 0}},
                           7);
}

TEST(Triangulate, BridgedHolesStayEmpty) {
  ExpectAreaFromEveryStart(
      {{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0}, {1, 1}, {1, 3}, {3, 3}, {3, 1}, {1, 1}}, 12);
  ExpectAreaFromEveryStart({{0, 0},
                            {7, 0},
                            {7, 4},
                            {6, 3},
                            {6, 1},
                            {4, 1},
                            {4, 3},
                            {6, 3},
                            {7, 4},
                            {0, 4},
                            {0, 0},
                            {1, 1},
                            {1, 3},
                            {3, 3},
                            {3, 1},
                            {1, 1}},
                           20);
}

TEST(Triangulate, RandomStarsOnAGridAreCoveredExactly) {
  Random random(3);
  for (int round = 0; round < 300; ++round) {
    std::vector<Vec3f> corners;
    for (const Vec3f ray : std::vector<Vec3f>{{1, 0},
                                              {2, 1},
                                              {1, 1},
                                              {1, 2},
                                              {0, 1},
                                              {-1, 1},
                                              {-1, 0},
                                              {-2, -1},
                                              {-1, -1},
                                              {0, -1},
                                              {1, -1}}) {
      corners.push_back(ray * static_cast<float>(1 + random.Below(4)));
    }
    double area = 0;
    for (size_t i = 0; i < corners.size(); ++i) {
      area += Cross(corners[i], corners[(i + 1) % corners.size()]).z / 2;
    }
    ExpectAreaFromEveryStart(corners, area);
  }
}

TEST(Triangulate, HugeCombIsCoveredExactly) {
  constexpr int kTeeth = 25000;
  std::vector<Vec3f> corners = {{2 * kTeeth, -1}};
  for (int tooth = kTeeth; tooth > 0; --tooth) {
    const auto x = static_cast<float>(2 * tooth);
    corners.insert(corners.end(), {{x, 9}, {x - 1, 9}, {x - 1, 0}, {x - 2, 0}});
  }
  corners.push_back({0, -1});
  EXPECT_NEAR(TriangulatedArea(corners), 11.0 * kTeeth, 1e-3);
}

TEST(Triangulate, ScribbleUsesEveryCorner) {
  Random random(4);
  std::vector<Vec3f> corners(3000);
  for (Vec3f& corner : corners) corner = Narrow({random.Between(0, 1), random.Between(0, 1), 0});
  std::vector<uint32_t> triangles(3 * (corners.size() - 2));
  TriangulatePolygon(corners, triangles);
  EXPECT_EQ(VertexNumbering(corners.size()).Renumber(triangles).size(), corners.size());
}

Mesh Soup(const std::vector<Triangle>& triangles) {
  Mesh mesh;
  for (const Triangle& triangle : triangles) {
    for (const Vec3f corner : triangle) {
      mesh.indices.push_back(mesh.positions.size());
      mesh.positions.push_back(corner);
    }
  }
  return mesh;
}

Mesh Smoothed(const std::vector<Triangle>& triangles, Creases creases = Creases::kKept) {
  Welded<Vec3f> welded = WeldPositions(Soup(triangles).positions);
  Mesh mesh = {.positions = welded.keys, .indices = welded.ids};
  GenerateNormals(mesh, creases);
  return mesh;
}

TEST(Weld, NumbersMillionsOfKeysInOrderOfFirstUse) {
  // The later half repeats the earlier, long after its keys were recent.
  constexpr uint32_t kDistinct = 1'700'000;
  const Welded<IndexTriple> welded =
      Weld<IndexTriple>(size_t{2} * kDistinct, [](size_t i, std::span<IndexTriple> keys) {
        for (IndexTriple& key : keys) key = {7, static_cast<uint32_t>(i++ % kDistinct), 1};
      });
  ASSERT_EQ(welded.keys.size(), kDistinct);
  size_t wrong = 0;
  for (size_t i = 0; i < welded.ids.size(); ++i) wrong += welded.ids[i] == i % kDistinct ? 0 : 1;
  EXPECT_EQ(wrong, 0);
}

Vec3f NormalAt(const Mesh& mesh, size_t corner) { return mesh.normals[mesh.indices[corner]]; }

Vec3f FaceNormal(const Triangle& t) { return Normalize(Cross(t[1] - t[0], t[2] - t[0])); }

// A strip swept along z.
std::vector<Triangle> Extrude(const std::vector<Vec3f>& outline, float depth) {
  std::vector<Triangle> triangles;
  for (size_t i = 1; i < outline.size(); ++i) {
    const Vec3f up = {0, 0, depth};
    triangles.push_back({outline[i - 1], outline[i], outline[i] + up});
    triangles.push_back({outline[i - 1], outline[i] + up, outline[i - 1] + up});
  }
  return triangles;
}

Vec3f OnCircle(int step, int steps) {
  const double angle = 2 * std::numbers::pi * (step % steps) / steps;
  return Narrow({std::cos(angle), std::sin(angle), 0});
}

void ExpectFlat(const std::vector<Triangle>& triangles, size_t count, float tolerance) {
  const Mesh mesh = Smoothed(triangles);
  for (size_t corner = 0; corner < 3 * count; ++corner) {
    EXPECT_LE(Length(NormalAt(mesh, corner) - FaceNormal(triangles[corner / 3])), tolerance);
  }
}

TEST(Normals, CubeOfAnySizeIsFlatWithFourVerticesAFace) {
  for (const float side : {1e-6F, 1.0F, 1e9F}) {
    std::vector<Triangle> cube = CubeTriangles();
    for (Triangle& triangle : cube)
      triangle = {triangle[0] * side, triangle[1] * side, triangle[2] * side};
    const Mesh mesh = Smoothed(cube);
    EXPECT_EQ(mesh.positions.size(), 24);
    for (size_t i = 0; i < 36; ++i)
      EXPECT_EQ(NormalAt(mesh, i), FaceNormal(CubeTriangles()[i / 3]));
  }
  EXPECT_EQ(Smoothed(CubeTriangles(), Creases::kSmoothed).positions.size(), 8);
}

TEST(Normals, CylinderIsRoundWithoutTwist) {
  std::vector<Vec3f> circle;
  for (int i = 0; i <= 12; ++i) circle.push_back(OnCircle(i, 12));
  const Mesh mesh = Smoothed(Extrude(circle, 5));
  ASSERT_EQ(mesh.positions.size(), 24);
  for (size_t i = 0; i < 24; ++i) {
    EXPECT_LT(Length(mesh.normals[i] - mesh.positions[i] * Vec3f{1, 1, 0}), 1e-4);
  }
}

TEST(Normals, LargeFaceStaysFlatBesideAFillet) {
  std::vector<Vec3f> outline = {{1, -8, 0}};
  for (int i = 0; i <= 4; ++i) outline.push_back(OnCircle(i, 16));
  const std::vector<Triangle> triangles = Extrude(outline, 10);
  ExpectFlat(triangles, 2, 1e-3F);
  EXPECT_EQ(Smoothed(triangles).positions.size(), 2 * outline.size());
}

TEST(Normals, ChamfersAndKnifeEdgesStaySharp) {
  ExpectFlat(Extrude({{0, 0}, {2, 0}, {3, 1}, {3, 3}}, 5), 6, 1e-6F);
  ExpectFlat(Extrude({{0, 0}, {20, 0}, {21, 0.6F}, {21, 20}}, 20), 6, 1e-6F);
  ExpectFlat(Extrude({{0, 0}, {10, 0.5F}, {0, 1}}, 5), 4, 1e-6F);
}

TEST(Normals, ReversingTrianglesOnlyNegatesTheirNormals) {
  for (const int every : {1, 2, 7}) {
    std::vector<Triangle> triangles = SteppedSheet(20);
    const Mesh clean = Smoothed(triangles);
    for (size_t i = 0; i < triangles.size(); i += every)
      std::swap(triangles[i][0], triangles[i][2]);
    const Mesh mixed = Smoothed(triangles);
    for (size_t i = 0; i < clean.indices.size(); ++i) {
      const bool reversed = i / 3 % every == 0;
      const Vec3f normal = reversed ? -NormalAt(mixed, i / 3 * 3 + 2 - i % 3) : NormalAt(mixed, i);
      ASSERT_LT(Length(normal - NormalAt(clean, i)), 1e-5) << i;
    }
  }
}

TEST(Normals, SeamsDoNotShow) {
  const Mesh welded = Smoothed(SteppedSheet(20));
  Mesh soup = Soup(SteppedSheet(20));
  GenerateNormals(soup);
  EXPECT_EQ(Gather(soup.normals, soup.indices), Gather(welded.normals, welded.indices));
}

TEST(Normals, AreTheSameAtAnyThreadCountAndInOrderOfFirstUse) {
  const std::vector<Triangle> triangles = SteppedSheet(130);
  Mesh one;
  Mesh many;
  RunWithThreads(1, [&] { one = Smoothed(triangles); });
  RunWithThreads(5, [&] { many = Smoothed(triangles); });
  EXPECT_TRUE(one.normals == many.normals && one.indices == many.indices);
  EXPECT_EQ(Gather(one.positions, one.indices), Soup(triangles).positions);
  OrderVertices(many);
  EXPECT_EQ(one.indices, many.indices);
}

TEST(Normals, ZeroInvalidAndOpposedOnesAreMended) {
  const std::vector<Triangle> cube = CubeTriangles();
  Mesh mesh = Soup(cube);
  for (size_t i = 0; i < 36; ++i) {
    const std::array<float, 4> factors = {0, NAN, -1, 3};
    mesh.normals.push_back(FaceNormal(cube[i / 3]) * factors[i / 3 % 4]);
  }
  MendNormals(mesh);
  for (size_t i = 0; i < 36; ++i) EXPECT_EQ(NormalAt(mesh, i), FaceNormal(cube[i / 3])) << i;
}

TEST(Normals, BrokenTrianglesDoNotSpoilTheirNeighbours) {
  std::vector<Triangle> triangles = CubeTriangles();
  triangles.push_back({{{0, 0, 0}, {NAN, 0, 0}, {1, 1, INFINITY}}});
  triangles.push_back({{{0, 0, 0}, {0, 0, 0}, {1, 1, 1}}});
  ExpectFlat(triangles, 12, 0);
}

}  // namespace
}  // namespace rasterd
