#include "scenes.h"

namespace rasterd {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// Where the node puts the point (1, 0, 0), below a parent.
Vec3 Placed(const std::string& properties, const std::string& parents = "") {
  FbxScene scene;
  scene.Triangle(scene.Node(properties, scene.Node(parents)));
  return PosedCorners(scene.Import()).at(0);
}

// The x of each triangle's last corner.
std::vector<double> Shown(const Model& model, const PoseOptions& options = {}) {
  std::vector<double> places;
  for (const Item& item : Pose(model, options).items) places.push_back(item.transform[0][3]);
  return places;
}

std::string At(int x) { return FbxProperty("Lcl Translation", std::to_string(x) + ",0,0"); }

TEST(FbxNode, TurnsInItsOrderAndAboutItsPivots) {
  const std::string turn = FbxProperty("Lcl Rotation", "90,0,90");
  EXPECT_THAT(Placed(turn), IsAt(0, 1, 0));
  EXPECT_THAT(Placed(turn + FbxProperty("RotationOrder", "5")), IsAt(0, 0, 1));
  EXPECT_THAT(Placed(turn + FbxProperty("PreRotation", "90,0,0")), IsAt(0, 0, 1));
  EXPECT_THAT(Placed(FbxProperty("PostRotation", "0,0,90")), IsAt(0, -1, 0));
  EXPECT_THAT(Placed(FbxProperty("PreRotation", "0,0,90") + FbxProperty("RotationActive", "0")),
              IsAt(1, 0, 0));
  EXPECT_THAT(
      Placed(turn + FbxProperty("RotationPivot", "3,0,0") + FbxProperty("RotationOffset", "0,0,5")),
      IsAt(3, -2, 5));
  EXPECT_THAT(Placed(FbxProperty("Lcl Scaling", "2,2,2") + FbxProperty("ScalingPivot", "3,0,0") +
                     FbxProperty("ScalingOffset", "0,4,0")),
              IsAt(-1, 4, 0));
}

TEST(FbxNode, AGeometricTransformDoesNotReachTheChildren) {
  const std::string geometric =
      FbxProperty("GeometricTranslation", "0,0,5") + FbxProperty("GeometricScaling", "3,1,1");
  EXPECT_THAT(Placed(geometric), IsAt(3, 0, 5));
  EXPECT_THAT(Placed("", geometric), IsAt(1, 0, 0));
}

TEST(FbxNode, InheritsScaleInThreeWays) {
  const auto placed = [](const char* mode) {
    return Placed(At(1) + FbxProperty("Lcl Rotation", "0,0,90") + FbxProperty("InheritType", mode),
                  FbxProperty("Lcl Scaling", "2,5,1"));
  };
  EXPECT_THAT(placed("0"), IsAt(2, 2, 0));
  EXPECT_THAT(placed("1"), IsAt(2, 5, 0));
  EXPECT_THAT(placed("2"), IsAt(2, 1, 0));
}

TEST(FbxNode, TakesWhatItLacksFromTheTemplate) {
  FbxScene scene;
  scene.header = "Definitions: {\nObjectType: \"Model\" {\nPropertyTemplate: \"FbxNode\" {\n" +
                 FbxProperties(At(4)) + "}}}\n";
  const int shared = scene.Triangle(scene.Node());
  scene.Link(shared, scene.Node(At(9)));
  const Model model = scene.Import();
  EXPECT_THAT(Shown(model), ElementsAre(4, 9));
  EXPECT_EQ(AllParts(model)[0].mesh, AllParts(model)[1].mesh);
}

TEST(FbxNode, HiddenOnesAndTheirChildrenAreNotDrawn) {
  const std::string hidden = FbxProperty("Visibility", "0");
  FbxScene scene;
  const int group = scene.Node(hidden);
  scene.Triangle(scene.Node(At(1), group));
  EXPECT_THAT(WarningCodes(scene.Import()), ElementsAre("all_hidden"));
  EXPECT_THAT(Shown(scene.Import()), ElementsAre(1));
  scene.Triangle(scene.Node(At(2) + FbxProperty("Visibility Inheritance", "0"), group));
  scene.Triangle(scene.Node(At(3) + hidden));
  scene.Triangle(scene.Node(At(4) + FbxProperty("Show", "0")));
  EXPECT_THAT(WarningCodes(scene.Import()), IsEmpty());
  EXPECT_THAT(Shown(scene.Import()), ElementsAre(2));
  EXPECT_EQ(AllParts(scene.Import()).size(), 1);

  scene.Animate(group, "Visibility", "Visibility", {0, 1}, "0,1");
  EXPECT_THAT(Shown(scene.Import(), {0}), ElementsAre(2));
  EXPECT_THAT(Shown(scene.Import(), {1}), ElementsAre(1, 2));
}

TEST(FbxNode, OnlyTheFinestLevelOfDetailIsDrawn) {
  FbxScene scene;
  const int group = scene.Add("Model", "LodGroup", "");
  scene.Triangle(scene.Node(At(1) + FbxProperty("Visibility", "0"), group));
  scene.Triangle(scene.Node(At(2), scene.Node("", group)));
  scene.Triangle(scene.Node(At(3), 0, "Tree_LOD1"));
  scene.Triangle(scene.Node(At(4), 0, "Tree_LOD0"));
  scene.Triangle(scene.Node(At(5), 0, "Rock_LOD2"));
  EXPECT_THAT(Shown(scene.Import()), ElementsAre(1, 4, 5));
}

TEST(FbxNode, LevelsMayHaveBareNames) {
  FbxScene scene;
  int x = 0;
  for (const char* name : {"LOD1", "LOD0", "Rock_LOD1", "Rock", "Tree"}) {
    scene.Triangle(scene.Node(At(++x), 0, name));
  }
  EXPECT_THAT(Shown(scene.Import()), ElementsAre(2, 4, 5));
}

TEST(FbxNode, CollisionHullsAndHiddenLayersAreNotDrawn) {
  FbxScene scene;
  const auto layer = [&](const char* shown) {
    return scene.Add("CollectionExclusive", "DisplayLayer",
                     FbxProperties(FbxProperty("Show", shown)));
  };
  scene.Triangle(scene.Node(At(1), 0, "UCX_Rock_00"));
  scene.Triangle(scene.Link(scene.Node(At(2)), layer("0")));
  scene.Triangle(scene.Link(scene.Node(At(3)), layer("1")));
  EXPECT_THAT(Shown(scene.Import()), ElementsAre(3));
}

ModelCamera CameraWith(const std::string& lens, int width, int height, const char* creator = "") {
  FbxScene scene;
  scene.header = "Creator: \"" + std::string(creator) + "\"\n";
  scene.Triangle(scene.Node());
  const std::string picture = FbxProperty("AspectWidth", std::to_string(width)) +
                              FbxProperty("AspectHeight", std::to_string(height));
  const int attribute = scene.Add("NodeAttribute", "Camera", FbxProperties(lens + picture));
  scene.Link(attribute, scene.Add("Model", "Camera", ""));
  return scene.Import().cameras.at(0);
}

TEST(FbxNode, ACamerasFilmIsFittedToItsPicture) {
  const auto lens = [](const char* fit) {
    return FbxProperty("ApertureMode", "3") + FbxProperty("FilmWidth", "2") +
           FbxProperty("FilmHeight", "1") + FbxProperty("FocalLength", "25.4") +
           FbxProperty("GateFit", fit);
  };
  EXPECT_NEAR(CameraWith(lens("1"), 9, 9).fov_degrees, 53.13, 0.01);
  EXPECT_NEAR(CameraWith(lens("2"), 9, 9).fov_degrees, 90, 0.01);
  EXPECT_NEAR(CameraWith(lens("3"), 9, 9).fov_degrees, 53.13, 0.01);
  EXPECT_NEAR(CameraWith(lens("4"), 9, 9).fov_degrees, 90, 0.01);
  EXPECT_NEAR(CameraWith(lens("2"), 9, 18, "Blender").fov_degrees, 90, 0.01);
  const std::string flat = FbxProperty("CameraProjectionType", "1") + FbxProperty("OrthoZoom", "4");
  EXPECT_EQ(CameraWith(flat, 18, 9).height, 60);
  EXPECT_EQ(CameraWith(flat, 18, 9, "Blender").height, 200);
}

TEST(FbxNode, ACameraLooksAlongXOrAtItsTarget) {
  FbxScene scene;
  scene.Triangle(scene.Node());
  const auto add = [&](const std::string& lens, std::string_view name) {
    const int camera = scene.Add("Model", "Camera", FbxProperties(At(2)), name);
    scene.Link(scene.Add("NodeAttribute", "Camera", FbxProperties(lens)), camera);
    return camera;
  };
  add(FbxProperty("ApertureMode", "3") + FbxProperty("FilmHeight", "1") +
          FbxProperty("FocalLength", "12.7"),
      "plain");
  add("", "Producer Top");
  const int aimed = add(FbxProperty("ApertureMode", "1") + FbxProperty("FieldOfView", "120") +
                            FbxProperty("AspectWidth", "300") + FbxProperty("AspectHeight", "100"),
                        "aimed");
  scene.Link(scene.Node(FbxProperty("Lcl Translation", "2,0,-7")), aimed, "LookAtProperty");
  const std::vector<PosedCamera> cameras = Pose(scene.Import()).cameras;
  ASSERT_EQ(cameras.size(), 2);
  EXPECT_EQ(cameras[0].camera.name, "plain");
  EXPECT_THAT(cameras[0].eye, IsAt(2, 0, 0));
  EXPECT_THAT(cameras[0].forward, IsAt(1, 0, 0));
  EXPECT_THAT(cameras[0].up, IsAt(0, 1, 0));
  EXPECT_NEAR(cameras[0].camera.fov_degrees, 90, 1e-9);
  EXPECT_THAT(cameras[1].forward, IsAt(0, 0, -1));
  EXPECT_NEAR(cameras[1].camera.fov_degrees, 60, 1e-9);
}

}  // namespace
}  // namespace rasterd
