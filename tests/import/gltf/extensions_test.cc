#include <numbers>

#include "gltf_fixture.h"

namespace rasterd {
namespace {

using nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

json Visibility(bool visible) { return {{"KHR_node_visibility", {{"visible", visible}}}}; }

json ChannelTo(const std::string& pointer, int sampler) {
  json channel = {{"sampler", sampler}, {"target", {{"path", "pointer"}}}};
  channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"] = pointer;
  return channel;
}

TEST_F(Gltf, AHiddenNodeHidesAllBelowItButCamerasAndIsNotDecoded) {
  root["extensionsRequired"] = {"KHR_node_visibility"};
  root["meshes"][1]["primitives"][0]["attributes"]["POSITION"] = 99;
  root["cameras"][0]["type"] = "perspective";
  root["extensions"]["KHR_lights_punctual"]["lights"][0]["type"] = "point";
  root["nodes"][1] = {{"children", {2}}, {"extensions", Visibility(false)}};
  root["nodes"][2] = {{"mesh", 1}, {"camera", 0}, {"translation", {0, 0, 5}}};
  root["nodes"][2]["extensions"] = Visibility(true);
  root["nodes"][2]["extensions"]["KHR_lights_punctual"]["light"] = 0;
  const Model model = Read();
  const PosedModel posed = Pose(model);
  EXPECT_EQ(posed.items.size(), 1);
  EXPECT_THAT(posed.lights, IsEmpty());
  EXPECT_EQ(model.cameras.at(0).node, 2);
  EXPECT_THAT(WarningCodes(model), IsEmpty());
  root["nodes"][0]["extensions"] = Visibility(false);
  EXPECT_THAT(Refusal(), HasSubstr("hides all its meshes"));
}

TEST_F(Gltf, PointersShowAndMoveAndMorphNodes) {
  root["nodes"][1] = {{"children", {0}}, {"extensions", Visibility(false)}};
  const size_t lifts = Add<float>("VEC3", {0, 0, 0, 0, 0, 4, 0, 0, 0});
  Primitive()["targets"] = {{{"POSITION", 0}}, {{"POSITION", lifts}}};
  const size_t times = Add<float>("SCALAR", {0, 2});
  json& animation = root["animations"][0];
  animation["samplers"] = {
      {{"input", Add<float>("SCALAR", {0, 1, 3})}, {"output", Add<uint16_t>("SCALAR", {0, 7, 0})}},
      {{"input", times}, {"output", Add<float>("VEC3", {0, 0, 0, 0, 6, 0})}},
      {{"input", times}, {"output", Add<float>("SCALAR", {0, 1})}}};
  animation["channels"] = {ChannelTo("/nodes/1/extensions/KHR_node_visibility/visible", 0),
                           ChannelTo("/nodes/1/translation", 1), ChannelTo("/nodes/0/weights/1", 2),
                           ChannelTo("/materials/0/alphaCutoff", 2),
                           ChannelTo("/nodes/2/scale", 1)};
  const Model model = Read();
  EXPECT_THAT(Pose(model).items, IsEmpty());
  EXPECT_THAT(Pose(model, {.time = 0.9}).items, IsEmpty());
  EXPECT_EQ(Corner({.time = 1}), (Vec3{1, 3, 2}));
  EXPECT_THAT(Pose(model, {.time = 3}).items, IsEmpty());
  ASSERT_THAT(WarningCodes(model), ElementsAre("skipped_animation", "skipped_animation"));
  EXPECT_THAT(model.warnings.List()[0].message, HasSubstr("/materials/0/alphaCutoff"));
}

TEST_F(Gltf, FilmsGrainAndTranslucencyAreReadWithTheirTextures) {
  for (int i = 0; i < 5; ++i) {
    root["images"][i] = {{"uri", "data:,x"}, {"name", std::to_string(i)}};
    root["textures"][i]["source"] = i;
  }
  json& extensions = root["materials"][0]["extensions"];
  extensions = json::parse(R"({
    "KHR_materials_iridescence": {"iridescenceFactor": 0.5, "iridescenceIor": 2,
      "iridescenceThicknessMinimum": 700, "iridescenceTexture": {"index": 0},
      "iridescenceThicknessTexture": {"index": 1}},
    "KHR_materials_anisotropy": {"anisotropyStrength": 0.25, "anisotropyTexture": {"index": 2}},
    "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.75,
      "diffuseTransmissionColorFactor": [1, 0.5, 0], "diffuseTransmissionTexture": {"index": 3},
      "diffuseTransmissionColorTexture": {"index": 4}}})");
  extensions["KHR_materials_anisotropy"]["anisotropyRotation"] = std::numbers::pi / 6;
  for (const auto& item : extensions.items()) root["extensionsRequired"].push_back(item.key());
  Primitive()["material"] = 0;
  const Model model = Read();
  const Material& material = *OnlyPart(model).material;
  EXPECT_THAT((std::array{material.iridescence, material.iridescence_ior,
                          material.iridescence_least_thickness, material.iridescence_most_thickness,
                          material.anisotropy, material.anisotropy_direction.y,
                          material.diffuse_transmission, material.diffuse_transmission_color.y}),
              ElementsAre(0.5, 2, 700, 400, 0.25, 0.5, 0.75, 0.5));
  std::string names;
  for (const MapKind kind :
       {MapKind::kIridescence, MapKind::kIridescenceThickness, MapKind::kAnisotropy,
        MapKind::kDiffuseTransmission, MapKind::kDiffuseTransmissionColor}) {
    ASSERT_TRUE(material.Map(kind).image);
    names += material.Map(kind).image->name;
  }
  EXPECT_EQ(names, "01234");
  EXPECT_THAT(WarningCodes(model), ElementsAre("no_uvs"));
}

}  // namespace
}  // namespace rasterd
