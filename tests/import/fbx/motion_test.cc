#include <fmt/core.h>

#include <bit>
#include <numbers>

#include "scenes.h"

namespace rasterd {
namespace {

using ::testing::ElementsAre;

constexpr double kRootOfHalf = std::numbers::sqrt2 / 2;

// The same attributes for every key.
std::string Attributes(uint32_t flags, float first = 0, float second = 0, uint32_t third = 0) {
  return FbxArray("KeyAttrFlags", std::to_string(flags)) +
         FbxArray("KeyAttrDataFloat", fmt::format("{},{},{},0", std::bit_cast<int32_t>(first),
                                                  std::bit_cast<int32_t>(second), third)) +
         FbxArray("KeyAttrRefCount", "9");
}

// Of a curve with keys at 1, 2 and 3 seconds.
double CurveAt(double time, std::string_view values, const std::string& more) {
  FbxScene scene;
  const int node = scene.Node();
  scene.Triangle(node);
  scene.Animate(node, "Lcl Translation", "Z", {1, 2, 3}, values, more);
  return PosedCorners(scene.Import(), {time}).at(0).z;
}

// The first corner hangs equally on a bone that stands still and on one that is turned. The second
// follows only the turned one, and the third none.
Model Skinned(const std::string& skin_records) {
  FbxScene scene;
  const int mesh = scene.Triangle(scene.Node(FbxProperty("Lcl Translation", "0,0,10")));
  const int skin = scene.Link(scene.Add("Deformer", "Skin", skin_records), mesh);
  const auto bind = [&](const char* degrees, const char* points, const char* weights) {
    const int cluster = scene.Add("Deformer", "Cluster",
                                  FbxArray("Indexes", points) + FbxArray("Weights", weights) +
                                      FbxArray("Transform", "1,0,0,0,0,1,0,0,0,0,1,0,0,0,2,1"));
    scene.Link(scene.Node(FbxProperty("Lcl Rotation", degrees)), scene.Link(cluster, skin));
  };
  bind("0,0,0", "0", "0.25");
  bind("0,0,90", "0,1,77", "0.25,1,1");
  return scene.Import();
}

TEST(FbxSkin, BlendsLinearlyOrByDualQuaternions) {
  EXPECT_THAT(PosedCorners(Skinned("")),
              ElementsAre(IsAt(0.5, 0.5, 2), IsAt(-1, 0, 2), IsAt(0, 0, 11)));
  EXPECT_THAT(PosedCorners(Skinned("SkinningType: \"DualQuaternion\"\n")),
              ElementsAre(IsAt(kRootOfHalf, kRootOfHalf, 2), IsAt(-1, 0, 2), IsAt(0, 0, 11)));
  const double mixed = 0.75 * 0.5 + 0.25 * kRootOfHalf;
  EXPECT_THAT(PosedCorners(Skinned("SkinningType: \"Blend\"\n" + FbxArray("Indexes", "0") +
                                   FbxArray("BlendWeights", "0.25")))[0],
              IsAt(mixed, mixed, 2));
}

TEST(FbxShapes, LeadThroughTheirInBetweensAndTurnTheNormals) {
  FbxScene scene;
  const int deformer =
      scene.Link(scene.Add("Deformer", "BlendShape", ""), scene.Triangle(scene.Node()));
  const int channel = scene.Add("Deformer", "BlendShapeChannel",
                                "DeformPercent: 25\n" + FbxArray("FullWeights", "50,100"));
  scene.Link(channel, deformer);
  for (const char* offset : {"0,0,2", "-1,0,0"}) {
    scene.Link(
        scene.Add("Geometry", "Shape", FbxArray("Indexes", "0") + FbxArray("Vertices", offset)),
        channel);
  }
  scene.Animate(channel, "DeformPercent", "DeformPercent", {0, 4}, "-50,150");
  const Model model = scene.Import();
  EXPECT_THAT(PosedCorners(model)[0], IsAt(1, 0, 1));
  EXPECT_THAT(PosedCorners(model, {0})[0], IsAt(1, 0, -2));
  EXPECT_THAT(PosedCorners(model, {1})[0], IsAt(1, 0, 0));
  EXPECT_THAT(PosedCorners(model, {2.5})[0], IsAt(0.5, 0, 1));
  EXPECT_THAT(PosedCorners(model, {4})[0], IsAt(-1, 0, -2));
  EXPECT_THAT(Widen(Pose(model, {3}).items.at(0).mesh->normals.at(1)), IsAt(1, 0, 0));
}

TEST(FbxCurve, HoldsJumpsAndBends) {
  EXPECT_EQ(CurveAt(1.5, "0,4,6", ""), 2);
  EXPECT_EQ(CurveAt(1.5, "0,4,6", Attributes(0x2)), 0);
  EXPECT_EQ(CurveAt(1.5, "0,4,6", Attributes(0x102)), 4);
  // Halfway along a Hermite curve: the mean, and an eighth of the slopes' difference.
  EXPECT_NEAR(CurveAt(1.5, "0,4,6", Attributes(0x408, 9, 1)), 2 + (9 - 1) / 8.0, 1e-5);
  // Automatic: the line to the neighbour at an end, and that between the neighbours within.
  EXPECT_NEAR(CurveAt(1.5, "0,4,6", Attributes(0x2108)), 2 + (4 - 3) / 8.0, 1e-5);
  // Clamped, it is flat at the ends and at a peak.
  EXPECT_NEAR(CurveAt(1.25, "0,4,2", Attributes(0x6108)), 4 * 0.15625, 1e-5);
  // A tension of 1 is flat at each key.
  EXPECT_NEAR(CurveAt(1.25, "0,4,6", Attributes(0x208, 1)), 4 * 0.15625, 1e-5);
  // With handles of 0.9 and 0.1 seconds, the curve's middle is at 0.8 of the span.
  EXPECT_NEAR(CurveAt(1.8, "0,4,6", Attributes(0x3000408, 0, 0, 9000 | 1000 << 16)), 2, 1e-5);
}

TEST(FbxCurve, GoesOnOutsideItsKeys) {
  const auto outside = [](double time, char type, int repeats = -1) {
    const std::string record = fmt::format("{{\nType: {}\nRepetition: {}\n}}\n", type, repeats);
    return CurveAt(time, "0,4,6", "Pre-Extrapolation: " + record + "Post-Extrapolation: " + record);
  };
  EXPECT_EQ(outside(3.5, 'C'), 6);
  EXPECT_EQ(outside(3.5, 'K'), 7);
  EXPECT_EQ(outside(0.5, 'K'), -2);
  EXPECT_EQ(outside(3.5, 'R'), 2);
  EXPECT_EQ(outside(0.5, 'R'), 5);
  EXPECT_EQ(outside(3.5, 'M'), 5);
  EXPECT_EQ(outside(5.5, 'M'), 2);
  EXPECT_EQ(outside(0.5, 'M'), 2);
  EXPECT_EQ(outside(5.5, 'A'), 14);
  EXPECT_EQ(outside(0.5, 'A'), -1);
  EXPECT_EQ(outside(99, 'A', 2), 18);
}

TEST(FbxAnimation, TurnsByEulerAnglesAndAddsItsLayers) {
  FbxScene scene;
  scene.Add("AnimationStack", "", "", "Take 001");
  const int node = scene.Node();
  scene.Triangle(node);
  scene.Animate(node, "Lcl Rotation", "Z", {0, 2}, "0,720");
  scene.AddLayer(FbxProperty("Weight", "50"));
  scene.Animate(node, "Lcl Translation", "Z", {0}, "6");
  scene.Animate(node, "Lcl Scaling", "X", {0}, "3");
  scene.AddLayer(FbxProperty("Mute", "1"));
  scene.Animate(node, "Lcl Translation", "Y", {0}, "9");
  const Model model = scene.Import();
  ASSERT_EQ(model.animations.size(), 1);
  EXPECT_EQ(model.animations[0].name, "walk");
  EXPECT_EQ(model.animations[0].Duration(), 2);
  EXPECT_THAT(PosedCorners(model, {0.75})[0], IsAt(0, -2, 3));

  scene.Animate(node, "Lcl Translation", "X", {0}, "1");
  scene.AddLayer("");
  scene.Animate(node, "Lcl Translation", "X", {2, 1}, "0,1");
  EXPECT_THAT(WarningCodes(scene.Import()), ElementsAre("skipped_animation"));
}

}  // namespace
}  // namespace rasterd
