#include "gltf_fixture.h"

namespace rasterd {
namespace {

using nlohmann::json;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST_F(Gltf, EachHarmlessDefectCostsOneWarningThatNamesItsPlace) {
  struct Case {
    std::string place;
    const char* value;
    const char* code;
    const char* below = "";  // where in the value the defect is
  };
  const std::string primitive = "/meshes/0/primitives/0";
  const std::vector<Case> cases = {
      {"/asset/version", "null", "bad_value"},
      {"/scene", "3", "bad_value"},
      {"/scenes/0", "{}", "bad_value"},
      {"/scenes/0/nodes/2", "9", "skipped_part"},
      {"/nodes/0/name", "5", nullptr},
      {"/nodes/0/extensions", "[]", nullptr},
      {"/nodes/0/children", "{}", nullptr},
      {"/nodes/0/children", "[9]", "skipped_part", "/0"},
      {"/nodes/0/children", "[null]", "skipped_part", "/0"},
      {"/nodes/0/children", "[1, 1]", "skipped_part", "/1"},
      {"/nodes/0/matrix", "[null,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1]", "bad_value", "/0"},
      {"/nodes/0/matrix", "[1,0,0,5, 0,1,0,0, 0,0,1,0, 0,0,0,1]", "bad_value"},
      {"/nodes/0/matrix", "[2, 0, 0]", "bad_value"},
      {"/nodes/0/scale", "[null, 1, 1]", "bad_value", "/0"},
      {"/nodes/0/scale", "2", "bad_value"},
      {"/nodes/0/rotation", "[0, 0, 0, 0]", "bad_value"},
      {"/nodes/0/skin", "-1", "skipped_part"},
      {"/nodes/0/camera", "0", "skipped_part"},
      {"/nodes/0/extensions/KHR_lights_punctual/light", "0", "skipped_part"},
      {"/nodes/1/mesh", "1", "skipped_part"},
      {"/skins", R"([{"joints": [9]}])", "skipped_part", "/0/joints/0"},
      {"/bufferViews/0", R"({"buffer": 0, "byteLength": 99})", "bad_value"},
      {"/bufferViews/0/byteStride", "4", "bad_value"},
      {primitive + "/indices", "-1", "bad_value"},
      {primitive + "/material", "1", "missing_material"},
      {primitive + "/attributes/NORMAL", "9", "skipped_part"},
      {primitive + "/attributes/JOINTS_3", "0", "skipped_part"},
      {primitive + "/targets", R"([{"POSITION": 9}])", "skipped_part", "/0/POSITION"},
      {primitive + "/extensions/KHR_materials_variants/mappings",
       R"([{"material": 1, "variants": [0]}])", "missing_material", "/0/material"},
      {"/meshes/0/primitives/1", R"({"attributes": {"POSITION": 1}})", "skipped_primitive"},
      {"/materials/0/name", "5", "bad_value"},
      {"/materials/0/pbrMetallicRoughness/metallicFactor", "100", "bad_value"},
      {"/materials/0/alphaMode", R"("TRANSPARENT")", "bad_value"},
      {"/materials/0/normalTexture/index", "-1", "bad_texture"},
      {"/materials/0/occlusionTexture/texCoord", "-1", "bad_value"},
      {"/textures/0/sampler", "1", "bad_value"},
      {"/samplers/0/wrapS", "-1", "bad_value"},
      {"/images/0", R"({"bufferView": 9})", "bad_texture", "/bufferView"},
      {"/animations", R"([{"channels": [{"target": {"node": 9, "path": "scale"}}]}])",
       "skipped_animation", "/0/channels/0/target/node"},
  };
  Primitive()["material"] = 0;
  root.merge_patch(json::parse(R"({
      "scenes": [{"nodes": [0, 1]}], "nodes": [{"mesh": 0}, {}], "samplers": [{}],
      "materials": [{"occlusionTexture": {"index": 0}}], "textures": [{"source": 0, "sampler": 0}],
      "images": [{"uri": "data:,x"}]})"));
  root["buffers"][0]["byteLength"] = binary.size();
  root["accessors"][1] = {{"bufferView", AddView("")},
                          {"byteOffset", 12},
                          {"count", 0},
                          {"type", "VEC3"},
                          {"componentType", 5126}};
  const json sound = root;
  for (const Case& one : cases) {
    SCOPED_TRACE(one.place + " = " + one.value);
    root = sound;
    root[json::json_pointer(one.place)] = json::parse(one.value);
    EXPECT_EQ(Corner(), (Vec3{1, 0, 0}));
    const Model model = Read();
    if (one.code == nullptr) {
      EXPECT_THAT(WarningCodes(model), IsEmpty());
      continue;
    }
    ASSERT_THAT(WarningCodes(model), ElementsAre(one.code));
    EXPECT_THAT(model.warnings.List()[0].message, testing::StartsWith(one.place + one.below + " "));
  }
}

TEST_F(Gltf, ValuesWhoseMeaningIsClearAreConverted) {
  root["materials"][0] = {{"doubleSided", 1}, {"alphaMode", "mask"}, {"alphaCutoff", "0.25"}};
  Primitive()["material"] = 0;
  Attributes()["COLOR_0"] = Add("VEC3", std::vector<uint16_t>(9, 65535));
  Primitive()["indices"] = Add<int32_t>("SCALAR", {0, 1, 2, 0});
  root["accessors"][2]["componentType"] = 5124;
  const Model model = Read();
  const Part& part = OnlyPart(model);
  EXPECT_TRUE(part.material->double_sided);
  EXPECT_EQ(part.material->alpha_mode, AlphaMode::kMask);
  EXPECT_EQ(part.material->alpha_cutoff, 0.25);
  EXPECT_EQ(part.mesh->colors.at(0).r, 1);
  EXPECT_THAT(WarningCodes(model),
              ElementsAre("bad_value", "skipped_faces", "bad_value", "bad_value", "bad_value"));
}

TEST_F(Gltf, AShortAttributeIsLeftOutOnlyIfAVertexInUseLacksIt) {
  Attributes()["TEXCOORD_0"] = Add<float>("VEC2", {0, 0, 1, 0});
  const Model model = Read();
  EXPECT_THAT(OnlyPart(model).mesh->uvs[0], IsEmpty());
  EXPECT_THAT(model.warnings.List().at(0).message, HasSubstr("TEXCOORD_0"));
  Primitive()["indices"] = Add<uint16_t>("SCALAR", {0, 1, 1});
  const Model whole = Read();
  EXPECT_EQ(OnlyPart(whole).mesh->uvs[0].size(), 2);
  EXPECT_THAT(WarningCodes(whole), IsEmpty());
}

TEST_F(Gltf, JointsPastASkinAndUnevenInstancesAreNamed) {
  Attributes()["JOINTS_0"] = Add<uint16_t>("VEC4", {0, 9, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0});
  Attributes()["WEIGHTS_0"] = Add<float>("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0.5, 0, 0});
  root["nodes"] = {{{"mesh", 0}, {"skin", 0}}, json::object()};
  root["skins"][0]["joints"] = {0, 1};
  EXPECT_THAT(WarningCodes(Read()), IsEmpty());
  root["skins"][0]["joints"] = {1};
  root["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = {
      {"TRANSLATION", 0}, {"SCALE", Add<float>("VEC3", {2, 2, 2})}};
  EXPECT_THAT(WarningCodes(Read()), ElementsAre("bad_value", "skipped_part"));
}

TEST_F(Gltf, ANodeThatTwoScenesShareStaysInTheOneThatIsDrawn) {
  root.merge_patch(json::parse(R"({"scene": 1, "scenes": [{"nodes": [1]}, {"nodes": [2]}],
      "nodes": [{"mesh": 0}, {"children": [0]}, {"children": [0], "scale": [2, 2, 2]}]})"));
  EXPECT_EQ(Corner(), (Vec3{2, 0, 0}));
}

TEST_F(Gltf, AnAnimatedNodeKeepsTheRestOfItsMatrix) {
  root["nodes"][0]["matrix"] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 5, 0, 1};
  json& animation = root["animations"][0];
  animation["channels"][0] = {{"sampler", 0}, {"target", {{"node", 0}, {"path", "scale"}}}};
  animation["samplers"][0] = {{"input", Add<float>("SCALAR", {0})},
                              {"output", Add<float>("VEC3", {3, 3, 3})}};
  EXPECT_EQ(Corner({.time = 0}), (Vec3{3, 5, 0}));
}

TEST_F(Gltf, ARepeatedDefectIsCountedAndHidesNoOther) {
  for (int i = 1; i <= 1000; ++i) root["nodes"][i] = {{"mesh", 7}};
  Primitive()["material"] = 0;
  const std::vector<Warning> warnings = Read().warnings.List();
  ASSERT_EQ(warnings.size(), 6);
  EXPECT_EQ(warnings[0].message, "/nodes/1/mesh is 7, and must be below 1, so it is left out.");
  EXPECT_THAT(warnings[4].message, EndsWith("995 more."));
  EXPECT_EQ(warnings[5].code, "missing_material");
}

TEST_F(Gltf, JsonWithNonFiniteNumbersAndRawBytesIsRead) {
  root["accessors"][0]["max"] = "NUMBERS";
  root["nodes"][0]["name"] = "NAME";
  root["buffers"][0]["uri"] = "URI";
  std::string text =
      ReplaceAll(root.dump(), "\"NUMBERS\"", "[NaN,-Infinity,1.#INF,-nan(ind),2e308]");
  text = ReplaceAll(ReplaceAll(text, "NAME", "two\nlines \\\"NaN"), "URI", "data\\caf\xE9.bin");
  const Model model = ImportText(text, {{"data/caf\xE9.bin", binary}});
  EXPECT_EQ(CountTriangles(model), 1);
  EXPECT_THAT(WarningCodes(model), ElementsAre("bad_value"));
  EXPECT_THAT(ImportError(text.substr(0, text.size() - 1)).what(), HasSubstr("cannot be read"));
}

TEST_F(Gltf, DamagedGeometryAndFilesCutShortAreStillRefused) {
  Attributes()["NORMAL"] = Add("VEC3", std::vector<float>(9, 1));
  root["buffers"][0]["byteLength"] = binary.size();
  binary.pop_back();
  EXPECT_THAT(Refusal(), HasSubstr("/bufferViews/1 ends at byte 72, but its buffer is cut short"));
  binary += '\0';
  Primitive()["indices"] = Add<uint16_t>("SCALAR", {0, 1, 3});
  EXPECT_THAT(Refusal(), HasSubstr("/meshes/0/primitives/0 has the index 3"));
  root["asset"]["version"] = "1.0";
  EXPECT_THAT(Refusal(), HasSubstr("Convert"));
}

}  // namespace
}  // namespace rasterd
