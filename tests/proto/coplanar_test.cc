// Faces that are written once for each side, and decals.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "core/base/isa.h"
#include "core/image/encode.h"
#include "tests/proto/meshes_as_text.h"

namespace rasterd {
namespace {

constexpr const char* kModel = R"({"size": 48, "pipeline": {"shading": "unlit"},
    "outputs": ["color.png", "triangle_id.npy"], "objects": [{"model": "a.obj"}]})";

std::vector<std::string> From(double azimuth, std::vector<std::string> more = {}) {
  more.push_back(fmt::format("camera.azimuth={}", azimuth));
  more.emplace_back("camera.elevation=17");
  return more;
}

// "r" or "g" if that colour shows alone, "rg" if both do, and "" if neither.
std::string Colors(const Rendered& rendered) {
  const auto& pixels = rendered.Picture().pixels;
  const auto any = [&](uint8_t Rgba8::*channel) {
    return std::ranges::any_of(pixels, [&](Rgba8 p) { return p.a > 0 && p.*channel > 0; });
  };
  return std::string(any(&Rgba8::r) ? "r" : "") + (any(&Rgba8::g) ? "g" : "");
}

Polygon3 Reversed(Polygon3 corners, int first) {
  std::ranges::reverse(corners);
  std::rotate(corners.begin(), corners.begin() + first, corners.end());
  return corners;
}

TEST(Twins, ShowTheSideThatFacesTheCameraHoweverTheyAreCut) {
  Polygon3 bent = Square(1);
  bent[2].z = 0.15;
  const Polygon3 hexagon = {{2, 0, 0}, {1, 2, 0}, {-1, 2, 0}, {-2, 0, 0}, {-1, -2, 0}, {1, -2, 0}};
  const Mat4 tilt = Rotation({0.05, 0.1, 0.2, 1});
  for (const Polygon3& face : {Square(1), bent, hexagon, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}}) {
    for (int first = 0; first < 3; ++first) {
      const auto source = ObjSource("usemtl red\n" + ObjFace(Reversed(face, first), tilt) +
                                    "usemtl green\n" + ObjFace(face, tilt));
      SCOPED_TRACE(fmt::format("{} corners, from {}", face.size(), first));
      EXPECT_EQ(Colors(Rendered(kModel, From(30), *source)), "g");
      EXPECT_EQ(Colors(Rendered(kModel, From(200), *source)), "r");
      EXPECT_EQ(Colors(Rendered(kModel, From(30, {"objects.0.scale=-1,1,1"}), *source)), "g");
      EXPECT_EQ(Colors(Rendered(kModel, From(30, {"objects.0.scale=1,1,-1"}), *source)), "r");
    }
  }
}

TEST(Twins, BlendOnce) {
  const auto source = ObjSource("usemtl red_glass\n" + ObjFace(Reversed(Square(1), 0)) +
                                "usemtl green_glass\n" + ObjFace(Square(1)));
  const Rendered rendered(kModel, From(30), *source);
  EXPECT_EQ(Colors(rendered), "g");
  EXPECT_NEAR(rendered.Picture().At(24, 24).a, 128, 1);
}

TEST(Twins, AreFoundInALargeMeshWhoseOtherFacesKeepBothSides) {
  constexpr uint32_t kOthers = 2 * 60 * 60;
  const Mat4 above = Translation({0, 1, 0});
  const auto source = ObjSource(ObjGround(1, 60) + ObjFace(Square(0.5), above) +
                                ObjFace(Reversed(Square(0.5), 0), above));
  for (const double elevation : {-20, 20}) {
    for (const int side : {0, 1}) {
      const Rendered rendered(kModel,
                              {fmt::format("camera.azimuth={}", 20 + 180 * side),
                               fmt::format("camera.elevation={}", elevation)},
                              *source);
      const std::vector<uint32_t> all = rendered.Values<uint32_t>("triangle_id.npy");
      std::set<uint32_t> ids(all.begin(), all.end());
      EXPECT_GT(std::erase_if(ids, [](uint32_t id) { return id <= kOthers; }), 100);
      EXPECT_EQ(ids, (std::set{kOthers + 1 + 2 * side, kOthers + 2 + 2 * side}));
    }
  }
}

TEST(Twins, MayBeInlineMeshesOfTwoObjects) {
  constexpr const char* kScene = R"({"size": 48, "pipeline": {"shading": "unlit"}, "objects": [
      {"mesh": {"positions": [-1,-1,0, 1,-1,0, 1,1,0, -1,1,0], "indices": [0,1,2, 0,2,3]},
       "material": {"color": "#ff0000"}, "scale": [-1, 1, -1]},
      {"mesh": {"positions": [-1,-1,0, 1,-1,0, 1,1,0, -1,1,0], "indices": [0,1,2, 0,2,3]},
       "material": {"color": "#00ff00"}}]})";
  EXPECT_EQ(Colors(Rendered(kScene, From(30))), "g");
  EXPECT_EQ(Colors(Rendered(kScene, From(150))), "r");
}

TEST(Twins, AreNotCopiesThatFaceOneWayOrNeighboursThatAreWoundApart) {
  const auto copies =
      ObjSource("usemtl red\n" + ObjFace(Square(1)) + "usemtl green\n" + ObjFace(Square(1)));
  for (const double azimuth : {30, 200}) {
    EXPECT_EQ(Colors(Rendered(kModel, From(azimuth), *copies)), "r");
  }
  std::string chequered;
  for (int cell = 0; cell < 25; ++cell) {
    const int row = cell / 5;
    chequered += ObjFace(cell % 2 == 0 ? Square(0.5) : Reversed(Square(0.5), 0),
                         Translation({1.0 * (cell % 5), 1.0 * row, 0}));
  }
  // A frame against the back of a pane leaves that back to be seen.
  std::string framed = ObjFace(Square(1));
  for (int side = 0; side < 4; ++side) {
    framed += ObjFace({Square(1)[side], Square(0.5)[side], Square(0.5)[(side + 1) % 4],
                       Square(1)[(side + 1) % 4]});
  }
  for (const std::string& obj : {chequered, framed, ObjBox({-1, -1, 0}, {1, 1, 0.001})}) {
    EXPECT_EQ(Rendered(kModel, From(200), *ObjSource(obj)).manifest.views[0].stats.culled, 0);
  }
}

// A glTF file of a green square `z` in front of a larger red one, both turned out of the axes.
std::string DecalGltf(std::string_view surface_mode, std::string_view decal_mode, double alpha,
                      bool decal_first, double z) {
  return fmt::format(
      R"({{"asset": {{"version": "2.0"}}, "buffers": [{{"uri": "a.bin", "byteLength": 48}}],
      "bufferViews": [{{"buffer": 0, "byteLength": 48}}],
      "accessors": [{{"bufferView": 0, "count": 4, "componentType": 5126, "type": "VEC3"}}],
      "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "mode": 6, "material": 0}}]}},
                 {{"primitives": [{{"attributes": {{"POSITION": 0}}, "mode": 6, "material": 1}}]}}],
      "materials": [
        {{"alphaMode": "{0}", "pbrMetallicRoughness": {{"baseColorFactor": [1, 0, 0, {2}]}}}},
        {{"alphaMode": "{1}", "pbrMetallicRoughness": {{"baseColorFactor": [0, 1, 0, {2}]}}}}],
      "nodes": [{{"children": [{3}], "rotation": [0.02, 0.03, 0.1, 0.9943]}}, {{"mesh": 0}},
                {{"mesh": 1, "scale": [0.53, 0.61, 1], "translation": [0.11, 0.07, {4}]}}]}})",
      surface_mode, decal_mode, alpha, decal_first ? "2, 1" : "1, 2", z);
}

Rendered DrawDecal(const std::string& gltf, std::vector<std::string> settings) {
  constexpr std::array<float, 12> kSquare = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0};
  TestSource source("a.gltf", gltf);
  source.Add("a.bin", {reinterpret_cast<const char*>(kSquare.data()), sizeof(kSquare)});
  settings.emplace_back("objects.0.model=a.gltf");
  settings.emplace_back("size=96");
  return Rendered(kModel, settings, source);
}

// Samples on the decal's rim may move.
int CountDifferences(const Rendered& a, const Rendered& b) {
  const Image<Rgba8> first = a.Picture();
  const Image<Rgba8> second = b.Picture();
  const auto first_ids = a.Values<uint32_t>("triangle_id.npy");
  const auto second_ids = b.Values<uint32_t>("triangle_id.npy");
  int count = 0;
  for (size_t i = 0; i < first.pixels.size(); ++i) {
    count += first.pixels[i] == second.pixels[i] && first_ids[i] == second_ids[i] ? 0 : 1;
  }
  return count;
}

TEST(Decals, ShowAsIfTheyLayJustInFront) {
  const std::vector<std::pair<const char*, const char*>> modes = {{"OPAQUE", "BLEND"},
                                                                  {"OPAQUE", "MASK"},
                                                                  {"MASK", "MASK"},
                                                                  {"MASK", "BLEND"},
                                                                  {"BLEND", "BLEND"}};
  int round = 0;
  for (const auto& [surface, decal] : modes) {
    for (const double alpha : {1.0, 0.75}) {
      for (const double azimuth : {0, 40, 88}) {
        const bool decal_first = ++round % 2 == 0;
        const std::vector<std::string> view =
            From(azimuth, {round % 4 < 2 ? "camera.projection=orthographic" : "camera.fov=40"});
        SCOPED_TRACE(fmt::format("{} on {}, alpha {}, from {}", decal, surface, alpha, azimuth));
        const Rendered flush = DrawDecal(DecalGltf(surface, decal, alpha, decal_first, 0), view);
        const Rendered raised =
            DrawDecal(DecalGltf(surface, decal, alpha, decal_first, 2e-4), view);
        EXPECT_EQ(Colors(flush), "rg");
        EXPECT_LE(CountDifferences(flush, raised), 8);
      }
    }
  }
}

TEST(Decals, ShowWholeInTheMaskedMeshOfTheirWall) {
  Image<Rgba8> atlas(3, 1);
  atlas.At(0, 0) = {255, 0, 0, 255};
  atlas.At(1, 0) = {0, 255, 0, 255};
  atlas.At(2, 0) = {0, 0, 0, 0};
  const auto draw = [&](double lift, double azimuth) {
    TestSource source("a.obj", fmt::format(R"(mtllib a.mtl
usemtl atlas
v -3 -3 0
v 3 -3 0
v 3 3 0
v -3 3 0
v -1 -1 {0}
v 1 -1 {0}
v 1 1 {0}
v -1 1 {0}
vt 0.1 0.5
vt 0.5 0.5
f 1/1 2/1 3/1 4/1
f 5/2 6/2 7/2 8/2
)",
                                           lift));
    source.Add("a.mtl", "newmtl atlas\nmap_Kd a.png\n");
    source.Add("a.png", AsText(EncodePng(atlas)));
    return Rendered(kModel, From(azimuth), source);
  };
  for (const double azimuth : {0, 30, 50}) {
    EXPECT_EQ(Colors(draw(0, azimuth)), "rg");
    EXPECT_LE(CountDifferences(draw(0, azimuth), draw(1e-3, azimuth)), 8) << azimuth;
  }
}

TEST(Decals, StayHiddenJustBehindTheirSurface) {
  for (const char* mode : {"BLEND", "MASK"}) {
    EXPECT_EQ(Colors(DrawDecal(DecalGltf("OPAQUE", mode, 0.75, false, -1e-3), From(40))), "r");
  }
}

TEST(Decals, ShowWholeOnAFloorThatPassesUnderTheEyeOnEveryInstructionSet) {
  const auto source =
      ObjSource("usemtl red\n" + ObjGround(200) + "usemtl green_glass\n" + ObjGround(170, 3));
  const Isa best = CurrentIsa();
  for (const Isa isa : SupportedIsas()) {
    UseIsa(isa);
    const Image<Rgba8> picture =
        Rendered(kModel, {R"(camera={"type": "look_at", "eye": [3, 1, 7], "target": [0, 1, 0]})"},
                 *source)
            .Picture();
    const auto below_horizon = std::span(picture.pixels).subspan(size_t{25} * 48);
    EXPECT_TRUE(std::ranges::all_of(below_horizon, [](Rgba8 p) { return p.g == 188; }))
        << IsaName(isa);
  }
  UseIsa(best);
}

}  // namespace
}  // namespace rasterd
