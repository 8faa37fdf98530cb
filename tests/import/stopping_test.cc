#include <fmt/core.h>

#include <string>

#include "core/base/uri.h"
#include "core/image/encode.h"
#include "core/import/memory_files.h"
#include "core/mesh/triangulate.h"
#include "mesh_helpers.h"
#include "tests/support/limits.h"
#include "tests/support/random.h"

namespace rasterd {
namespace {

std::string Repeated(const std::string& text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

void TriangulateScribble(size_t count) {
  Random random(1);
  std::vector<Vec3f> corners(count);
  for (Vec3f& corner : corners) {
    corner = {static_cast<float>(random.Below(9999)), static_cast<float>(random.Below(9999)), 0};
  }
  std::vector<uint32_t> triangles(3 * (corners.size() - 2));
  TriangulatePolygon(corners, triangles);
}

TEST(Stopping, APolygonThatCrossesItself) {
  ExpectStops(500, [] { TriangulateScribble(500); });
}

TEST(Triangulation, ALargePolygonThatCrossesItselfGetsAsManyStepsForEachCorner) {
  // There is a check for each corner that is tried.
  const auto tries = [](size_t count) {
    WatchedWork watched;
    watched.Run([&] { TriangulateScribble(count); });
    return watched.checks;
  };
  EXPECT_GT(tries(25'000), 2 * tries(10'000));
}

TEST(Stopping, OneLongRunOfBlanksOrComment) {
  for (const char* start : {"", " #"}) {
    const std::string file =
        std::string("v 0 0 0\nv 1 0 0\nl 1 2") + start + std::string(64 << 20, ' ');
    const MemoryFiles none;
    ExpectStops(64, [&] { ImportModel({"a.obj", {AsBytes(file)}, none}); });
  }
}

// None of these can be cut into pieces, between which a stop would be seen anyway.
TEST(Stopping, OneLongStatement) {
  constexpr size_t kCount = 400'000;
  const std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\n"
      "property list int int unused\nend_header\n";
  for (const std::string& file :
       {"v 0 0 0\nv 1 0 0\nl" + Repeated(" 1 2", kCount / 2),
        "solid\nfacet normal 0 0 1 outer loop" + Repeated(" vertex 0 0 0", 3) +
            Repeated(" x", kCount) + " endsolid",
        ply + fmt::format("0 0 {}", kCount) + Repeated(" 1", kCount)}) {
    SCOPED_TRACE(file.substr(0, 5));
    const SharedBytes bytes = {AsBytes(file)};
    const MemoryFiles none;
    ExpectStops(90, [&] { ImportModel({"upload", bytes, none}); });
  }
}

TEST(Stopping, Base64) {
  const std::string uri = "data:;base64," + std::string(4 << 20, 'A');
  ExpectStops(4, [&] { DataOfUri(uri); });
}

constexpr int kMapSide = 1024;

Model ImportWithMap(const std::string& keyword, const std::string& png) {
  return ImportText("mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
                    {{"a.mtl", "newmtl m\n" + keyword + " a.png"}, {"a.png", png}});
}

TEST(MapBaking, StopsAndNeedsLittleMoreThanItsResult) {
  const std::string png(
      AsText(EncodeIndexedPng(Image<uint8_t>(kMapSide, kMapSide, 0), AsBytes("abc"))));
  for (const char* keyword : {"map_d", "bump", "map_Pm"}) {
    ExpectStops(kMapSide, [&] { ImportWithMap(keyword, png); });
    WatchedWork watched;
    watched.Run([&] { ImportWithMap(keyword, png); });
    EXPECT_LT(watched.peak, 6 * kMapSide * kMapSide) << keyword;
  }
}

TEST(GltfLimits, NodesMayLieAThousandDeep) {
  const auto chain = [](int depth) {
    std::string nodes;
    for (int i = 1; i < depth; ++i) nodes += fmt::format(R"({{"children": [{}]}},)", i);
    return R"({"asset": {"version": "2.0"}, "nodes": [)" + nodes + "{}]}";
  };
  EXPECT_EQ(ImportError(chain(1000)).code, "empty_model");
  EXPECT_THAT(ImportError(chain(1001)).what(), testing::HasSubstr("1001 levels of nesting"));
}

}  // namespace
}  // namespace rasterd
