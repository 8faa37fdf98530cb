#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <set>

#include "core/math/bounds.h"
#include "tests/proto/rendered.h"
#include "tests/support/errors.h"

namespace rasterd {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kCube = R"({"size": 64, "objects": [{"shape": "cube"}],
                                       "pipeline": {"shading": "lambert"}})";

// The box of the pixels that are not empty, in x and y.
Bounds Outline(const Image<Rgba8>& image) {
  Bounds outline;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      if (image.At(x, y).a > 0) outline.Add(Vec3{1.0 * x, 1.0 * y, 0});
    }
  }
  return outline;
}

void ExpectFramed(const Image<Rgba8>& image) {
  const Bounds outline = Outline(image);
  ASSERT_FALSE(outline.IsEmpty());
  EXPECT_NEAR(outline.Centre().x, (image.width - 1) / 2.0, 2);
  EXPECT_NEAR(outline.Centre().y, (image.height - 1) / 2.0, 2);
  EXPECT_NEAR(std::max((outline.Size().x + 1) / image.width, (outline.Size().y + 1) / image.height),
              0.9, 0.03);
}

int DifferingPixels(const Image<Rgba8>& a, const Image<Rgba8>& b) {
  int count = 0;
  for (size_t i = 0; i < a.pixels.size(); ++i) count += a.pixels[i] == b.pixels[i] ? 0 : 1;
  return count;
}

TEST(AutoFraming, ShowsFlatAndThinThingsWholeInWideAndTallImages) {
  for (const std::string size : {"size=900x300", "size=600x1000"}) {
    for (const std::string scale : {"1,1,0", "0,1,1", "1,0,1", "1000,1,1", "1,3,2"}) {
      SCOPED_TRACE(size + " " + scale);
      ExpectFramed(Rendered(kCube, {size, "objects.0.scale=" + scale}).Picture());
    }
  }
}

TEST(AutoFraming, IsTheSameAtAnyScaleAndPlace) {
  for (const std::string size : {"size=120x40", "size=40x120"}) {
    const Image<Rgba8> unit = Rendered(kCube, {size}).Picture();
    for (const std::string change : {"scale=1e-6", "scale=1e9", "translation=5e5,5e6,100"}) {
      EXPECT_LE(DifferingPixels(unit, Rendered(kCube, {size, "objects.0." + change}).Picture()), 4)
          << change;
    }
  }
}

TEST(AutoFraming, KeepsTheDetailOfAnInlineMeshFarFromTheOrigin) {
  const auto picture = [](double x) {
    const std::string object =
        fmt::format(R"(objects.0={{"mesh": {{"positions": [{},0,0, {},0,0, {},0.1,0]}}}})", x,
                    x + 0.1, x + 0.03);
    return Rendered(kCube, {object}).Picture();
  };
  EXPECT_LE(DifferingPixels(picture(0), picture(5e6)), 4);
}

TEST(AutoFraming, FacesTheFrontOfAOneSidedSheet) {
  const Rendered rendered(kCube, {"objects.0.shape=plane", "objects.0.rotation=-90,0,0",
                                  "objects.0.material.double_sided=false"});
  ExpectFramed(rendered.Picture());
}

TEST(AutoFraming, ShowsAPointCloudInItsColours) {
  for (const std::string faces : {"", "element face 0\nproperty list uchar int vertex_indices\n"}) {
    std::string ply =
        "ply\nformat ascii 1.0\nelement vertex 9\nproperty float x\nproperty float y\n"
        "property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n" +
        faces + "end_header\n";
    for (int i = 0; i < 9; ++i) ply += fmt::format("{} {} 0 255 0 0\n", i % 3, i / 3);
    const Rendered rendered(R"({"size": 64, "objects": [{"model": "a.ply"}]})", {},
                            TestSource("a.ply", ply));
    EXPECT_EQ(rendered.manifest.views[0].stats.triangles, 0);
    const Image<Rgba8> picture = rendered.Picture();
    EXPECT_GE(Outline(picture).Size().x, 54);
    EXPECT_EQ(picture.At(0, 0).a, 0);
    for (const Rgba8 pixel : picture.pixels) EXPECT_TRUE(pixel.a == 0 || pixel.r > 3 * pixel.g);
  }
}

TEST(AutoFraming, RefusesWhatDoublesCannotFrame) {
  EXPECT_THAT(ErrorOf([] { Rendered(kCube, {"objects.0.translation=1e20,1e20,1e20"}); }).what(),
              HasSubstr("too far from the origin"));
}

TEST(OpenCvCamera, HasPixelCentresAtWholeCoordinates) {
  const Rendered rendered(R"({"size": 64, "pipeline": {"antialias": "none", "shading": "unlit"},
      "camera": {"type": "opencv", "K": [[100, 0, 31.5], [0, 100, 31.5], [0, 0, 1]], "t": [0, 0, 1]},
      "objects": [{"shape": "plane", "scale": 0.325, "rotation": [-90, 0, 0]}]})");
  const Image<Rgba8> picture = rendered.Picture();
  for (int y = 0; y < 64; ++y) {
    for (int x = 0; x < 64; ++x) {
      ASSERT_EQ(picture.At(x, y).a, x >= 16 && x <= 47 && y >= 16 && y <= 47 ? 255 : 0);
    }
  }
}

TEST(Depth, UnprojectedLandsOnTheMesh) {
  // Each camera stands at (0, 0, 3) and looks along -Z. It gives x and y for a pixel and a depth.
  struct Case {
    std::string camera;
    std::function<Vec2f(double u, double v, double depth)> unproject;
  };
  const auto pinhole = [](double fx, double fy, double skew, double cx, double cy) {
    return [=](double u, double v, double depth) {
      const double down = (v - cy) / fy;
      return Vec2f{static_cast<float>((u - cx - skew * down) / fx * depth),
                   static_cast<float>(-down * depth)};
    };
  };
  const auto parallel = [](double u, double v, double /*depth*/) {
    return Vec2f{static_cast<float>((u - 159.5) / 120), static_cast<float>((119.5 - v) / 120)};
  };
  const std::string view = R"("type": "matrix", "view": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,-3,1])";
  const std::vector<Case> cases = {
      {R"("type": "opencv", "K": [300, 20, 150.25, 0, 310, 125, 0, 0, 1],
          "R": [3.141592653589793, 0, 0], "t": [0, 0, 3])",
       pinhole(300, 310, 20, 150.25, 125)},
      {R"("type": "look_at", "eye": [0, 0, 3], "fov": 90)", pinhole(120, 120, 0, 159.5, 119.5)},
      {R"("type": "look_at", "eye": [0, 0, 3], "height": 2)", parallel},
      {view + R"(, "projection": [[1.5,0,0,0], [0,2,0,0], [0,0,-1.002,-0.2002], [0,0,-1,0]])",
       pinhole(240, 240, 0, 159.5, 119.5)},
      {view + R"(, "projection": [[0.75,0,0,0], [0,1,0,0], [0,0,-0.2,-1], [0,0,0,1]])", parallel},
  };
  for (const Case& test : cases) {
    SCOPED_TRACE(test.camera);
    const Rendered rendered(kCube, {"size=320x240", "objects.0.rotation=0,0.25,0.5,1",
                                    "outputs=depth.npy", "camera={" + test.camera + "}"});
    const Mat4 to_cube = Transpose(Rotation({0, 0.25, 0.5, 1}));
    const std::vector<float> depths = rendered.Values<float>("depth.npy");
    int covered = 0;
    double worst = 0;
    for (int i = 0; i < 320 * 240; ++i) {
      if (depths[i] == 0) continue;
      const int row = i / 320;
      const Vec2f point = test.unproject(i % 320, row, depths[i]);
      const Vec3 p = TransformPoint(to_cube, {point.x, point.y, 3.0 - depths[i]});
      worst =
          std::max(worst, std::abs(std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}) - 0.5));
      ++covered;
    }
    EXPECT_GT(covered, 1000);
    EXPECT_LT(worst, 1e-4);
  }
}

TEST(Depth, AndIdsAreNeverBlendedAtEdges) {
  const Rendered rendered(R"({"size": 64, "camera": {"type": "look_at", "eye": [0, 0, 3]},
      "objects": [{"shape": "plane", "scale": 9, "rotation": [90, 0, 0], "id": 40},
                  {"shape": "plane", "scale": 0.4, "rotation": [90, 0, 17], "translation": [0, 0, 2]}],
      "outputs": ["color.png", "depth.npy", "object_id.npy"]})");
  const std::vector<float> depths = rendered.Values<float>("depth.npy");
  const std::vector<uint32_t> ids = rendered.Values<uint32_t>("object_id.npy");
  EXPECT_THAT(std::set(ids.begin(), ids.end()), ElementsAre(2, 40));
  for (size_t i = 0; i < ids.size(); ++i) ASSERT_NEAR(depths[i], ids[i] == 2 ? 1 : 3, 1e-5);
}

constexpr std::string_view kWall = R"({"size": 16, "outputs": ["depth.png"],
    "camera": {"type": "look_at", "eye": [0, 0, 70]},
    "objects": [{"shape": "plane", "scale": 100, "rotation": [90, 0, 0]}]})";

TEST(DepthScale, ThatCannotHoldThePictureIsAnErrorThatNamesOneThatCan) {
  const Error error = ErrorOf([] { Rendered(kWall, {"depth_scale=0.001"}); });
  EXPECT_EQ(error.code, "depth_overflow");
  EXPECT_THAT(error.what(), HasSubstr("depth_scale of 0.0011 or more"));
  EXPECT_EQ(Rendered(kWall).manifest.depth_scale, 0.0011);
  EXPECT_EQ(Rendered(kWall, {"depth_scale=0.0011"}).files, Rendered(kWall).files);
}

TEST(DepthScale, NeedNotHoldWhatIsHidden) {
  const Rendered rendered(kWall,
                          {"depth_scale=0.001", "objects.1.shape=cube", "objects.1.scale=100"});
  EXPECT_EQ(rendered.manifest.depth_scale, 0.001);
}

TEST(DepthScale, FitsTheFarthestOfAllViews) {
  const Rendered rendered(kWall, {"camera=null", R"(views=[
      {"camera": {"type": "look_at", "eye": [0, 0, 1]}},
      {"camera": {"type": "look_at", "eye": [0, 0, 700]}}])"});
  EXPECT_EQ(rendered.manifest.depth_scale, 0.011);
}

TEST(FittedRange, CutsNothingAroundAnEyeInsideTheScene) {
  const Rendered rendered(kCube,
                          {"objects.0.scale=1e4", "objects.1.shape=cube", "objects.1.scale=0.01",
                           "camera.type=look_at", "camera.eye=0,0,0.05", "outputs=object_id.npy"});
  const std::vector<uint32_t> ids = rendered.Values<uint32_t>("object_id.npy");
  EXPECT_EQ(ids[32 * 64 + 32], 2);
  EXPECT_THAT(std::set(ids.begin(), ids.end()), ElementsAre(1, 2));
}

TEST(BadCameras, AreErrorsAtTheirKey) {
  const std::vector<std::array<std::string, 3>> cases = {
      {R"("type": "look_at", "eye": [0, 0, 0])", "invalid_camera", "/target"},
      {R"("type": "look_at", "eye": [0, 2, 0], "up": [0, 1, 0])", "invalid_camera", "/up"},
      {R"("near": 5, "far": 2)", "invalid_camera", "/far"},
      {R"("near": 0)", "invalid_camera", "/near"},
      {R"("near": 1e-300)", "invalid_camera", "/near"},
      {R"("type": "opencv", "K": [0,0,1, 0,9,1, 0,0,1])", "singular_matrix", "/K"},
      {R"("type": "opencv", "K": [9,0,0, 0,9,0, 4,4,1])", "invalid_camera", "/K"},
      {R"("type": "opencv", "K": [9,0,4, 0,9,4, 0,0,1], "R": [1,0,0, 0,1,0, 0,0,-1])",
       "invalid_camera", "/R"},
      {R"("type": "matrix", "projection": [0.1,0.2,0.3,0, 0.4,0.5,0.6,0, 0.7,0.8,0.9,0, 0,0,0,1])",
       "singular_matrix", "/projection"},
      {R"("type": "model", "index": 1)", "unknown_camera", "/index"},
  };
  for (const auto& test : cases) {
    const Error error = ErrorOf([&] { Rendered(kCube, {"views.0.camera={" + test[0] + "}"}); });
    EXPECT_EQ(error.code, test[1]) << test[0];
    EXPECT_EQ(error.pointer, "/views/0/camera" + test[2]);
  }
}

TEST(Up, TurnsTheCameraAndTheLightsTogether) {
  const Image<Rgba8> y_up = Rendered(kCube, {"objects.0.scale=1,3,2"}).Picture();
  EXPECT_LE(DifferingPixels(y_up, Rendered(kCube, {"objects.0.scale=1,2,3", "up=z"}).Picture()), 4);
  EXPECT_LE(DifferingPixels(y_up, Rendered(kCube, {"objects.0.scale=3,1,2", "up=-x"}).Picture()),
            4);
}

TEST(Turntable, LightsEverySideAlike) {
  const Rendered rendered(kCube, {"views.turntable=4"});
  EXPECT_LE(DifferingPixels(rendered.Picture("000/color.png"), rendered.Picture("002/color.png")),
            4);
}

}  // namespace
}  // namespace rasterd
