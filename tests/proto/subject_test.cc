// What the orbit camera frames, and from where.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/image/encode.h"
#include "core/math/portable.h"
#include "tests/proto/meshes_as_text.h"
#include "tests/support/random.h"

namespace rasterd {
namespace {

constexpr const char* kModel = R"({"size": 32, "objects": [{"model": "a.obj"}]})";

std::string Product() { return ObjBox({-1, 0, -1}, {1, 1, 1}); }

Rendered Draw(const std::string& obj, const std::vector<std::string>& settings = {}) {
  return Rendered(kModel, settings, *ObjSource(obj));
}

const LookAtCamera& CameraOf(const Rendered& rendered) {
  return std::get<LookAtCamera>(rendered.manifest.views[0].camera);
}

Vec3 Backwards(const Rendered& rendered) {
  return Normalize(CameraOf(rendered).eye - CameraOf(rendered).target);
}

double EyeGap(const Rendered& a, const Rendered& b) {
  return Length(CameraOf(a).eye - CameraOf(b).eye);
}

// As the manifest names them.
std::string LeftOutOf(const Rendered& rendered) {
  const nlohmann::json manifest = nlohmann::json::parse(ManifestJson(rendered.manifest));
  std::string kinds;
  for (const auto& entry : manifest.at("framing")) kinds += entry.at("left_out").get<std::string>();
  return kinds;
}

TEST(Backdrop, IsLeftOutOfTheFramingHoweverItIsWritten) {
  const Polygon3 underside = {{-25, 0, -25}, {25, 0, -25}, {25, 0, 25}, {-25, 0, 25}};
  const auto bumps = [](double x, double z) { return 0.03 * SinDegrees(77 * x * z); };
  const Rendered alone = Draw(Product());
  int number = 0;
  for (const std::string& ground :
       {ObjGround(25), "usemtl red\n" + ObjGround(25), ObjGround(24, 24), ObjGround(25, 20, bumps),
        ObjGround(25) + ObjFace(underside), ObjGround(1e5),
        ObjGround(25) + ObjFace(Square(20, -4))}) {
    SCOPED_TRACE(number++);
    const Rendered rendered = Draw(Product() + ground);
    EXPECT_LT(EyeGap(rendered, alone), 1e-3);
    EXPECT_EQ(LeftOutOf(rendered), "backdrop");
    EXPECT_EQ(rendered.WarningCodes(), std::vector<std::string>());
    EXPECT_EQ(rendered.Picture().At(0, 31).a, 255);
    const Rendered all = Draw(Product() + ground, {"camera.frame=all"});
    EXPECT_GT(EyeGap(all, alone), 50);
    EXPECT_EQ(LeftOutOf(all), "");
  }
}

TEST(Backdrop, IsFoundUnderADetailedSubjectInTheSameMesh) {
  const auto dome = [](double x, double z) { return 2 - x * x - z * z; };
  EXPECT_EQ(LeftOutOf(Draw(ObjGround(1, 50, dome) + ObjGround(25))), "backdrop");
}

TEST(Backdrop, IsMeasuredAgainstTheBulkOfTheSubject) {
  EXPECT_EQ(LeftOutOf(Draw(Product() + ObjBox({0, 1, 0}, {2.5, 1.02, 0.05}) + ObjGround(3))),
            "backdrop");
  EXPECT_EQ(LeftOutOf(Draw(ObjBox({-1, 0, -1}, {2.5, 1, 1}) + ObjGround(3))), "");
}

TEST(Backdrop, IsNoSolidTerrainCardSmallSheetOrObjectOfTheScene) {
  const auto hills = [](double x, double z) { return SinDegrees(20 * x) * SinDegrees(20 * z); };
  const Polygon3 label = {{0, 0.01, 0}, {0, 0.01, 1}, {1, 0.01, 1}, {1, 0.01, 0}};
  int number = 0;
  for (const std::string& obj :
       {Product() + ObjBox({-25, -0.05, -25}, {25, 0, 25}),
        Product() + ObjBox({-25, -0.05, -25}, {25, 0, 25}, "usemtl red\n"),
        Product() + ObjGround(25, 20, hills), ObjGround(25) + ObjFace(label),
        Product() + ObjGround(2), ObjGround(25)}) {
    EXPECT_EQ(LeftOutOf(Draw(obj)), "") << number++;
  }
  constexpr const char* kScene = R"({"size": 32, "objects": [{"model": "a.obj"},
      {"shape": "plane", "scale": 50}, {"shape": "cube"}]})";
  EXPECT_EQ(LeftOutOf(Rendered(kScene, {}, *ObjSource(ObjGround(25)))), "");
}

TEST(Backdrop, IsNoTableTopDoorOrGentleFieldAndNeedsASubject) {
  const Polygon3 door = {{-4, 0, 0}, {4, 0, 0}, {4, 20, 0}, {-4, 20, 0}};
  const auto swells = [](double x, double z) { return 0.15 * SinDegrees(20 * (x + z)); };
  int number = 0;
  for (const std::string& obj :
       {ObjGround(5) + ObjBox({-1, -2, -1}, {1, 0, 1}),
        ObjFace(door) + ObjBox({2, 9, 0}, {3, 10, 1}), Product() + ObjGround(50, 30, swells),
        ObjGround(25) + ObjFace({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}})}) {
    EXPECT_EQ(LeftOutOf(Draw(obj)), "") << number++;
  }
  // Behind the subject, as a wall that it stands against, and as the ground of a file with Z up.
  for (const std::string& obj :
       {ObjFace(door) + ObjBox({2, 9, 1}, {3, 10, 2}), ObjFace(door) + ObjBox({2, 0, 0}, {3, 1, 1}),
        ObjFace(Square(25, -1)) + Product()}) {
    EXPECT_EQ(LeftOutOf(Draw(obj)), "backdrop") << number++;
  }
}

TEST(Backdrop, IsWalkedRoundOrNamedIfItHidesTheSubject) {
  const std::string obj = Product() + ObjFace(Square(25, 2));
  const Rendered free = Draw(obj);
  EXPECT_LT(CameraOf(free).eye.z, 0);
  EXPECT_EQ(free.WarningCodes(), std::vector<std::string>());
  for (const char* setting : {"camera.azimuth=0", "views.turntable=4"}) {
    EXPECT_EQ(Draw(obj, {setting}).WarningCodes(), std::vector<std::string>{"hidden_subject"});
  }
  EXPECT_EQ(Draw(ObjBox({-1, -2, -1}, {1, 1, 1}) + ObjGround(25)).WarningCodes(),
            std::vector<std::string>());
}

TEST(Backdrop, IsNotCutByAnOrthographicCameraOrATurntable) {
  const std::vector<std::string> low = {"camera.projection=orthographic", "camera.elevation=8"};
  EXPECT_EQ(Draw(Product() + ObjGround(50), low).Picture().At(16, 31).a, 255);
  std::vector<std::string> turning = low;
  turning.emplace_back("views.turntable=2");
  const Rendered turntable = Draw(Product() + ObjGround(50), turning);
  EXPECT_EQ(turntable.Picture("001/color.png").At(16, 31).a, 255);
  EXPECT_EQ(CameraOf(turntable).height, CameraOf(Draw(Product(), turning)).height);
}

TEST(Backdrop, CastsNoGroundShadow) {
  // It is seen edge on.
  const std::string wall = "usemtl red\n" + ObjFace(Square(20, 1.2));
  const std::vector<std::string> above = {
      "shadow=true", "ambient_occlusion=false", "light_shadows=false",
      R"(camera={"type": "look_at", "eye": [0, 6, 1.2], "target": [0, 0, 1.2], "height": 5})"};
  EXPECT_EQ(Draw(Product() + wall, above).files, Draw(Product(), above).files);
}

TEST(Transparency, OnlyWhatShowsOfATextureIsFramed) {
  Image<Rgba8> image(64, 64);
  std::ranges::fill(image.pixels, Rgba8{0, 0, 0, 0});
  for (int i = 0; i < 16; ++i) image.At(48 + i % 4, 8 + i / 4) = {0, 255, 0, 255};
  TestSource source("a.png", AsText(EncodePng(image)));
  constexpr const char* kScene = R"({"size": 32, "objects": [{"material": {"texture": "a.png"},
      "mesh": {"positions": [0,0,0, 64,0,0, 64,-64,0, 0,-64,0], "uvs": [0,0, 1,0, 1,1, 0,1],
               "indices": [0,2,1, 0,3,2]}}]})";
  const Rendered rendered(kScene, {}, source);
  EXPECT_EQ(LeftOutOf(rendered), "transparent");
  const Image<Rgba8> picture = rendered.Picture();
  const auto covered = std::ranges::count_if(picture.pixels, [](Rgba8 p) { return p.a > 127; });
  EXPECT_GT(covered, 250);
  EXPECT_LT(picture.At(0, 16).a, 128);
  EXPECT_EQ(LeftOutOf(Rendered(kScene, {"camera.frame=all"}, source)), "");
}

TEST(Transparency, ClearMaterialsAndVerticesAreNotFramed) {
  const Rendered alone(R"({"size": 32, "objects": [{"shape": "cube"}]})");
  for (const char* hidden :
       {R"({"shape": "cube", "scale": 30, "material": {"color": "#ffffff01"}})",
        R"({"mesh": {"positions": [0,0,0, 30,0,0, 0,30,0],
                                 "colors": [[1,1,1,0], [1,1,1,0], [1,1,1,0]]}})"}) {
    const Rendered rendered(
        fmt::format(R"({{"size": 32, "objects": [{{"shape": "cube"}}, {}]}})", hidden));
    EXPECT_EQ(EyeGap(rendered, alone), 0);
    EXPECT_EQ(rendered.manifest.framing, (std::vector{LeftOut{2, LeftOut::Kind::kTransparent}}));
  }
}

TEST(Cloud, InvalidPointsAreNotFramedAndAreNoWarning) {
  Random random(1);
  std::string cloud;
  for (int i = 0; i < 600; ++i) {
    cloud += fmt::format("v {} {} {}\n", random.Between(-1, 1), random.Between(-1, 1),
                         random.Between(7, 9));
  }
  const Rendered alone = Draw(cloud);
  EXPECT_EQ(LeftOutOf(alone), "");
  for (const auto& [point, count] : {std::pair("v 0 0 0\n", 3),
                                     {"v 0 0 0\n", 2000},
                                     {"v -9999 -9999 -9999\n", 100},
                                     {"v 0 0 0\nv 0 0 65.535\n", 100}}) {
    std::string obj = cloud;
    for (int i = 0; i < count; ++i) obj += point;
    const Rendered rendered = Draw(obj);
    EXPECT_EQ(EyeGap(rendered, alone), 0) << point << count;
    EXPECT_EQ(LeftOutOf(rendered), "invalid_points");
    EXPECT_EQ(rendered.WarningCodes(), std::vector<std::string>());
    EXPECT_GT(EyeGap(Draw(obj, {"camera.frame=all"}), alone), 1);
  }
}

TEST(Cloud, KeepsItsShadingWhenMostPointsAreInvalid) {
  Random random(2);
  std::string obj;
  for (int i = 0; i < 3000; ++i) {
    const Vec3 p =
        Normalize(Vec3{random.Between(-1, 1), random.Between(-1, 1), random.Between(-1, 1)});
    obj += fmt::format("v {} {} {}\nv 0 0 0\nv 0 0 0\n", p.x, p.y, p.z + 8);
  }
  Image<Rgba8> picture = Draw(obj, {"pipeline.shading=lambert"}).Picture();
  std::erase_if(picture.pixels, [](Rgba8 p) { return p.a < 255; });
  ASSERT_GT(picture.pixels.size(), 400);
  const auto [darkest, lightest] = std::ranges::minmax(picture.pixels, {}, &Rgba8::g);
  EXPECT_GT(lightest.g - darkest.g, 40);
}

TEST(DefaultView, FacesAVrmOfEitherVersion) {
  constexpr std::array<float, 9> kTriangle = {0, 0, 0, 1, 0, 0, 0, 1, 1};
  for (const auto& [extension, front] : {std::pair("VRM", -1.0), {"VRMC_vrm", 1.0}}) {
    TestSource source("a.vrm", fmt::format(R"({{"asset": {{"version": "2.0"}},
        "extensions": {{"{0}": {{}}}}, "extensionsUsed": ["{0}"],
        "buffers": [{{"uri": "a.bin", "byteLength": 36}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 36}}],
        "accessors": [{{"bufferView": 0, "count": 3, "componentType": 5126, "type": "VEC3"}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}]}})",
                                           extension));
    source.Add("a.bin", {reinterpret_cast<const char*>(kTriangle.data()), sizeof(kTriangle)});
    const Rendered rendered(kModel, {"objects.0.model=a.vrm", "pipeline.cull=none"}, source);
    EXPECT_GT(Backwards(rendered).z * front, 0.7);
    EXPECT_EQ(rendered.WarningCodes(), std::vector<std::string>());
  }
}

TEST(DefaultView, HasZUpOnlyInMapCoordinates) {
  const auto up_at = [](Vec3 low) {
    return *CameraOf(Draw(ObjBox(low, low + Vec3{90, 90, 90}))).up;
  };
  for (const Vec3 survey : {Vec3{5e5, 5.4e6, 310}, {1.2e5, 4.8e5, -2}, {-8e6, -4e6, 9000}}) {
    EXPECT_GT(up_at(survey).z, 0.9);
  }
  for (const Vec3 other : {Vec3{0, 0, 0}, {5e5, 310, -5.4e6}, {4e6, 3e6, 4e6}, {900, 900, 0}}) {
    EXPECT_GT(up_at(other).y, 0.9);
  }
}

TEST(DefaultView, HasZUpInASurveyWithInvalidPoints) {
  std::string cloud;
  for (int i = 0; i < 900; ++i)
    cloud += fmt::format("v {} {} {}\n", 500000 + i % 30, 5400000 + i / 30, 310 + i % 7);
  for (const char* invalid : {"v 0 0 0\n", "v 0 0 0\nv 0 0 0\n"}) {
    EXPECT_GT(CameraOf(Draw(invalid + cloud)).up->z, 0.7) << invalid;
  }
}

TEST(DefaultView, IsHigherOverAFlatPartUnlessTheElevationIsGiven) {
  const std::string plate = ObjBox({0, 0, 0}, {10, 1, 8});
  EXPECT_NEAR(Backwards(Draw(plate)).y, SinDegrees(40), 1e-9);
  EXPECT_NEAR(Backwards(Draw(plate, {"camera.azimuth=10"})).y, SinDegrees(40), 1e-9);
  EXPECT_NEAR(Backwards(Draw(plate, {"camera.elevation=22"})).y, SinDegrees(22), 1e-9);
  EXPECT_NEAR(Backwards(Draw(ObjBox({0, 0, 0}, {10, 1, 1}))).y, SinDegrees(22), 1e-9);
}

}  // namespace
}  // namespace rasterd
