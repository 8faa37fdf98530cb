#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "core/base/parallel.h"
#include "core/base/work_limits.h"
#include "core/image/encode.h"
#include "tests/proto/rendered.h"
#include "tests/support/errors.h"

namespace rasterd {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A square that faces the camera and fills the image.
constexpr std::string_view kSquare = R"({"size": 16, "camera": {"margin": 0},
    "pipeline": {"shading": "unlit"}, "objects": [{"shape": "plane", "rotation": [90, 0, 0]}]})";

Rgba8 Middle(const Rendered& rendered) { return rendered.Picture().At(8, 8); }

std::string PngOf(Rgba8 texel) { return std::string(AsText(EncodePng(Image<Rgba8>(2, 2, texel)))); }

TEST(Unlit, WritesColoursExactly) {
  const Image<Rgba8> picture = Rendered(kSquare, {"objects.0.material.color=#336699",
                                                  "background=#FFFFFF", "camera.margin=0.25"})
                                   .Picture();
  EXPECT_EQ(picture.At(8, 8), (Rgba8{0x33, 0x66, 0x99, 255}));
  EXPECT_EQ(picture.At(0, 0), (Rgba8{255, 255, 255, 255}));
}

TEST(Unlit, LeavesNoDarkFringeOnATransparentBackground) {
  const Rendered rendered(kSquare, {R"(objects.0={"material": {"color": "white"},
                                        "mesh": {"positions": [0,0,0, 1,0.3,0, 0.2,1,0]}})"});
  const Image<Rgba8> picture = rendered.Picture();
  int partial = 0;
  for (const Rgba8 pixel : picture.pixels) {
    ASSERT_EQ(pixel, (pixel.a > 0 ? Rgba8{255, 255, 255, pixel.a} : Rgba8{0, 0, 0, 0}));
    partial += pixel.a > 0 && pixel.a < 255 ? 1 : 0;
  }
  EXPECT_GT(partial, 10);
}

// A triangle that covers the middle of its own box, with a camera that looks at it.
constexpr std::string_view kGltf = R"({"asset": {"version": "2.0"},
    "buffers": [{"byteLength": 36, "uri":
      "data:application/octet-stream;base64,AACAvwAAgL8AAAAAAACAPwAAgL8AAAAAAAAAAAAAgD8AAAAA"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 1]},
                   "extensions": {"KHR_materials_unlit": {}}}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "cameras": [{"name": "Main", "type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
    "nodes": [{"mesh": 0}, {"camera": 0, "translation": [0, 0, 5]}],
    "scenes": [{"nodes": [0, 1]}]})";
constexpr std::string_view kModel = R"({"size": 16, "objects": [{"model": "a"}]})";

TEST(Unlit, GltfMaterialIsNotToneMapped) {
  EXPECT_EQ(Middle(Rendered(kModel, {}, TestSource("a", kGltf))), (Rgba8{188, 188, 188, 255}));
}

TEST(Models, LendTheirCamerasWhichMoveWithThem) {
  const TestSource source("a", kGltf);
  const Rendered rendered(kModel,
                          {"camera.type=model", "camera.name=Main", "outputs=depth.npy",
                           "objects.0.scale=2", "objects.0.rotation=0,70,0"},
                          source);
  EXPECT_NEAR(rendered.Values<float>("depth.npy")[8 * 16 + 8], 10, 1e-4);
  EXPECT_THAT(ErrorOf([&] {
                Rendered(kModel, {"camera.type=model", "camera.name=x"}, source);
              }).what(),
              HasSubstr(R"(0 "Main")"));
  EXPECT_EQ(ErrorOf([&] { Rendered(kModel, {"objects.0.animation=Run"}, source); }).pointer,
            "/objects/0/animation");
}

TEST(Models, LoadOnceForAllObjectsAndViews) {
  const TestSource source("a", kGltf);
  const Rendered rendered(kModel, {"objects.1.model=a", "views.turntable=3"}, source);
  EXPECT_EQ(source.opened, 1);
  EXPECT_EQ(rendered.manifest.views[2].stats.triangles, 2);
}

TEST(Files, ThatAreMissingAreErrorsAtTheirKey) {
  const auto pointer = [](const std::string& setting) {
    return ErrorOf([&] { Rendered(kSquare, {setting}); }).pointer;
  };
  EXPECT_EQ(pointer("objects.1.model=gone.obj"), "/objects/1/model");
  EXPECT_EQ(pointer("objects.0.material.texture=gone.png"), "/objects/0/material/texture");
  EXPECT_EQ(pointer("environment=gone.hdr"), "/environment");
}

TEST(MaterialKey, ReplacesAModelsVertexColours) {
  const TestSource source("a", "v -1 -1 0 1 0 0\nv 1 -1 0 1 0 0\nv 0 1 0 1 0 0\nf 1 2 3\n");
  EXPECT_EQ(
      Middle(Rendered(kModel, {"pipeline.shading=unlit", "objects.0.material.color=blue"}, source)),
      (Rgba8{0, 0, 255, 255}));
}

TEST(MaterialKey, MultipliesItsTextureByItsColour) {
  const TestSource source("a.png", PngOf({200, 100, 50, 255}));
  EXPECT_EQ(Middle(Rendered(kSquare, {"objects.0.material.texture=a.png"}, source)),
            (Rgba8{200, 100, 50, 255}));
  EXPECT_EQ(Middle(Rendered(
                kSquare, {R"(objects.0.material={"texture": "a.png", "color": "#f0f"})"}, source)),
            (Rgba8{200, 0, 50, 255}));
}

TEST(MaterialKey, HasACheckerWithWhiteAtTheTopLeft) {
  const Image<Rgba8> picture =
      Rendered(kSquare, {"objects.0.material.texture=Checker", "pipeline.filter=nearest"})
          .Picture();
  EXPECT_EQ(picture.At(1, 1).r, 255);
  EXPECT_EQ(picture.At(3, 1).r, 110);
}

TEST(Alpha, BlendsWhetherItIsInAColourATextureOrTheVertices) {
  const TestSource source("a.png", PngOf({255, 255, 255, 128}));
  for (const std::string setting :
       {"objects.0.material.color=#ffffff80", "objects.0.material.texture=a.png",
        R"(objects.0={"mesh": {"positions": [-1,-1,0, 1,-1,0, 0,1,0],
                               "colors": ["#ffffff80", [1, 1, 1, 0.5], "#ffffff80"]}})"}) {
    EXPECT_NEAR(Middle(Rendered(kSquare, {setting, "background=black"}, source)).g, 188, 1)
        << setting;
  }
}

TEST(NormalsKey, ChoosesBetweenFacesAndVertices) {
  // A roof, seen from above: a sharp crease runs down the middle.
  const auto normal_near_ridge = [](const std::string& mode) {
    const Rendered rendered(kSquare, {R"(objects.0={"mesh": {
        "positions": [0,-1,1, 0,1,1, -1,0,0, 1,0,0], "indices": [0,1,2, 1,0,3]}})",
                                      "objects.0.normals=" + mode, "outputs=normal.npy",
                                      "camera.azimuth=0", "camera.elevation=0"});
    return rendered.Values<Vec3f>("normal.npy")[8 * 16 + 8].x;
  };
  EXPECT_NEAR(normal_near_ridge("auto"), 0.707, 0.01);
  EXPECT_NEAR(normal_near_ridge("flat"), 0.707, 0.01);
  EXPECT_LT(normal_near_ridge("smooth"), 0.2);
}

TEST(Lights, ThatAreGivenReplaceTheDefaultPair) {
  const Rendered rendered(kSquare, {"pipeline.shading=lambert", "objects.0.material.color=white",
                                    R"(lights=[{"type": "ambient", "intensity": 0.2},
                 {"type": "directional", "color": "red", "intensity": 0.5, "direction": [0, -4, -3]}])"});
  EXPECT_EQ(Middle(rendered), (Rgba8{188, 124, 124, 255}));
}

TEST(Warnings, SayWhatIsNotShownAndStrictMakesThemErrors) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"objects=[]", "nothing_in_view"},
      {"pipeline.cull=front", "nothing_in_view"},
      {R"(camera={"type": "look_at", "eye": [0, 0, 5], "target": [0, 0, 9]})", "nothing_in_view"},
      {R"(objects.1={"mesh": {"positions": [0,0,0, 1,0,0, 0,1,0]}, "material": {"texture": "checker"}})",
       "no_uvs"}};
  for (const auto& test : cases) {
    EXPECT_THAT(Rendered(kSquare, {test.first}).WarningCodes(), ElementsAre(test.second));
    EXPECT_EQ(ErrorOf([&] { Rendered(kSquare, {test.first, "strict=true"}); }).code, test.second);
  }
}

TEST(ExampleScenes, RenderWithoutWarningsOrOtherFiles) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(RASTERD_SCENES)) {
    if (entry.path().extension() != ".json") continue;
    std::ifstream file(entry.path());
    const std::string scene(std::istreambuf_iterator<char>(file), {});
    EXPECT_THAT(Rendered(scene).WarningCodes(), ElementsAre()) << entry.path();
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST(Render, StopsBetweenViews) {
  std::stop_source stop;
  int written = 0;
  const auto sink = [&](const std::string& /*name*/, const Bytes& /*bytes*/) {
    if (++written == 2) stop.request_stop();
  };
  const Request request = Rendered::Parse(kSquare, {"views.turntable=9"});
  const WorkScope scope({stop.get_token()});
  EXPECT_EQ(ErrorOf([&] { Render(request, TestSource(), sink); }).kind, ErrorKind::kStopped);
  EXPECT_EQ(written, 2);
}

TEST(Turntable, KeepsOnlyASmallRecordOfEachView) {
  const auto peak_heap = [](int views) {
    size_t peak = 0;
    const auto sink = [&](const std::string& /*name*/, const Bytes& /*bytes*/) {
      const struct mallinfo2 heap = mallinfo2();
      peak = std::max(peak, heap.uordblks + heap.hblkhd);
    };
    const Request request = Rendered::Parse(
        kSquare, {"size=64", "outputs=depth.npy", "views.turntable=" + std::to_string(views)});
    RunWithThreads(1, [&] { Render(request, TestSource(), sink); });
    return peak;
  };
  const size_t few = peak_heap(10);
  if (few == 0) GTEST_SKIP() << "a sanitizer's heap is not counted";
  // One output is 16 kB.
  EXPECT_LT(peak_heap(1000), few + 1000 * 1300);
}

TEST(Warnings, PastTwoHundredTheLastSaysThatThereAreMore) {
  Warnings warnings;
  for (int i = 0; i < 400; ++i) warnings.Add({"blank", std::to_string(i / 2)});
  EXPECT_EQ(warnings.List().back(), (Warning{"blank", "199"}));
  for (int i = 200; i < 300; ++i) warnings.Add({"blank", std::to_string(i)});
  EXPECT_EQ(warnings.List().size(), 201);
  EXPECT_EQ(warnings.List().back().code, "more_warnings");
}

}  // namespace
}  // namespace rasterd
