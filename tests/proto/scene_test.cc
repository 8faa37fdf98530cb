#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "proto/json/text.h"
#include "proto/report/inspect.h"
#include "proto/scene_spec.h"
#include "proto/sha256.h"
#include "tests/proto/rendered.h"
#include "tests/support/errors.h"

namespace rasterd {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kCube = R"({"objects": [{"shape": "cube"}]})";
constexpr std::string_view kTriangleObj = "v 0 0 0\nv 2 0 0\nv 0 3 0\nf 1 2 3\n";

SceneSpec SpecOf(std::string_view scene, const std::vector<std::string>& settings = {}) {
  return Rendered::Parse(scene, settings).Spec();
}

Error ParseError(std::string_view scene, const std::vector<std::string>& settings = {}) {
  return ErrorOf([&] { Rendered::Parse(scene, settings); });
}

TEST(SceneText, TakesCommentsAByteOrderMarkAndAnyLetterCase) {
  const Request request = Rendered::Parse(
      "\xEF\xBB\xBF// a cube\r\n"
      R"({"objects": [{"shape": "Cube"}], /* wide */ "size": "64X32", "background": "#FFF",
          "pipeline": {"shading": "UNLIT"}, "outputs": ["Color.PNG", "color.png"]})");
  EXPECT_EQ(request.Spec().size.height, 32);
  EXPECT_EQ(request.Spec().surroundings.background.color, kWhite);
  EXPECT_EQ(request.Spec().pipeline.shading, Shading::kUnlit);
  EXPECT_THAT(request.OutputNames(), ElementsAre("color.png"));
}

TEST(SceneText, SyntaxErrorsGiveLineColumnAndCause) {
  const Error comma = ParseError("{\n  \"size\": 4,\n}");
  EXPECT_EQ(comma.kind, ErrorKind::kUnreadable);
  EXPECT_THAT(comma.what(), HasSubstr("line 3, column 1: remove the comma"));
  EXPECT_THAT(ParseError("{'size': 4}").what(), HasSubstr("line 1, column 2"));
  EXPECT_THAT(ParseError(std::string("\xFF\xFE{\0'\0", 6)).what(), HasSubstr("line 1, column 2"));
  EXPECT_EQ(ParseError("").code, "invalid_json");
  EXPECT_EQ(ParseError(R"({"size": 1e999})").code, "invalid_json");
}

TEST(SceneText, RefusesRepeatedKeysAndDeepNesting) {
  EXPECT_EQ(ParseError(R"({"objects": [{}, {"id": 1, "id": 2}]})").pointer, "/objects/1/id");
  EXPECT_EQ(ParseError(std::string(100'000, '[')).kind, ErrorKind::kTooLarge);
  EXPECT_EQ(ParseError(kCube, {"size=" + std::string(9'000, '[') + std::string(9'000, ']')}).kind,
            ErrorKind::kTooLarge);
}

TEST(SceneText, IsToldFromModelsByContent) {
  EXPECT_TRUE(IsScene(AsBytes(kCube)));
  EXPECT_TRUE(IsScene(AsBytes("\xEF\xBB\xBF // broken\n{\"objects\": [")));
  EXPECT_TRUE(IsScene(AsBytes(R"({"objects": [{"model": "asset"}]})")));
  EXPECT_FALSE(IsScene(AsBytes(R"({"asset": {"version": "2.0"}})")));
  EXPECT_FALSE(IsScene(AsBytes(kTriangleObj)));
  EXPECT_FALSE(IsScene({}));
}

TEST(SceneKeys, ErrorsGiveTheCodeThePointerAndWhatIsAllowed) {
  struct Case {
    std::string setting, code, pointer, words;
  };
  const auto mesh = [](const std::string& keys) {
    return R"(objects.0={"mesh": {"positions": [0,0,0, 1,0,0, 0,1,0], )" + keys + "}}";
  };
  const std::vector<Case> cases = {
      {"camera.azimut=3", "unknown_key", "/camera/azimut", R"(Did you mean "azimuth"?)"},
      {"camera.eye=1,2,3", "unknown_key", "/camera/eye", R"("type": "look_at")"},
      {"a/b~=1", "unknown_key", "/a~1b~0", R"(It may have "size")"},
      {R"(objects.0={"modle": "a"})", "unknown_key", "/objects/0/modle", R"(mean "model")"},
      {"camera.type=look_at", "missing_key", "/camera/eye", "is missing"},
      {"lights=[{}]", "missing_key", "/lights/0/type", R"("directional")"},
      {"objects.0.shape=null", "missing_key", "/objects/0", R"("model", "shape" and "mesh")"},
      {"objects.0.model=a.obj", "conflicting_keys", "/objects/0/shape", R"("model")"},
      {"camera.fov=180", "invalid_value", "/camera/fov", "above 0 and below 180, not 180"},
      {"size=16385", "invalid_value", "/size", "from 1 to 16384"},
      {"size=64x", "invalid_value", "/size", "WxH"},
      {"pipeline.subpixel_bits=1.5", "invalid_value", "/pipeline/subpixel_bits", "whole number"},
      {"outputs=color.png,depht.png", "invalid_value", "/outputs/1", R"(mean "depth.png")"},
      {"background=255,0,0", "invalid_value", "/background/0", "from 0 to 1"},
      {"background=#12345", "invalid_value", "/background", "#rrggbb"},
      {"objects.0.normalize=true", "unknown_key", "/objects/0/normalize", R"("scale" resizes)"},
      {"objects.0.rotation=[[2,0,0],[0,1,0],[0,0,1]]", "invalid_value", "/objects/0/rotation",
       "scales"},
      {"objects.0.rotation=1,0,0,0,1,0,0,0,-1", "invalid_value", "/objects/0/rotation", "mirrors"},
      {"objects.0.rotation=1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1", "invalid_value", "/objects/0/rotation",
       R"(as "matrix")"},
      {"objects.0.pose=1", "unknown_key", "/objects/0/pose", R"(mean "matrix")"},
      {"objects.0.rotation=0,0,0,0", "invalid_value", "/objects/0/rotation", "quaternion"},
      {"objects.0.matrix=1,0,0,5,0,1,0,0,0,0,1,0,0,0,0,1", "invalid_value", "/objects/0/matrix",
       "transposed"},
      {"views.0.name=../up", "invalid_value", "/views/0/name", "plain file name"},
      {R"(views=[{"name": "a"}, {"name": "A"}])", "duplicate_view", "/views/1/name", "own"},
      {"objects.2.id=1", "invalid_setting", "/objects", "from 0 to 1"},
      {mesh(R"("indices": [[0, 1, 3]])"), "index_out_of_range", "/objects/0/mesh/indices/0/2",
       "3 vertices"},
      {mesh(R"("uvs": [0, 0])"), "wrong_count", "/objects/0/mesh/uvs", "each of the 3"},
      {mesh(R"("mode": "lines")"), "wrong_count", "/objects/0/mesh/positions", "multiple of 2"},
  };
  for (const Case& expected : cases) {
    SCOPED_TRACE(expected.setting);
    const Error error = ParseError(kCube, {expected.setting});
    EXPECT_EQ(error.code, expected.code);
    EXPECT_EQ(error.pointer, expected.pointer);
    EXPECT_THAT(error.what(), HasSubstr(expected.words));
  }
}

TEST(SceneKeys, TransformsScaleThenTurnAboutFixedAxesThenMove) {
  const auto moved = [](const std::vector<std::string>& settings) {
    return TransformPoint(SpecOf(kCube, settings).objects[0].pose.transform, {0, 1, 0});
  };
  EXPECT_EQ(
      moved({"objects.0.scale=2", "objects.0.rotation=90,90,0", "objects.0.translation=0,0,7"}),
      (Vec3{2, 0, 7}));
  EXPECT_EQ(moved({"objects.0.rotation=0,0,1,1"}), (Vec3{-1, 0, 0}));
  EXPECT_EQ(moved({"objects.0.rotation=[[0,-1,0],[1,0,0],[0,0,1]]"}), (Vec3{-1, 0, 0}));
  EXPECT_EQ(moved({"objects.0.rotation=0,-1,0,1,0,0,0,0,1"}), (Vec3{-1, 0, 0}));
  EXPECT_EQ(moved({"objects.0.matrix=1,0,0,0, 0,1,0,0, 0,0,1,0, 5,0,0,1"}), (Vec3{5, 1, 0}));
  EXPECT_EQ(moved({"objects.0.matrix=[[1,0,0,5],[0,1,0,0],[0,0,1,0],[0,0,0,1]]"}), (Vec3{5, 1, 0}));
}

TEST(SceneKeys, KeysBesideAPresetOverrideItInAnyOrder) {
  const Pipeline pipeline =
      SpecOf(kCube, {"pipeline.subpixel_bits=4", "pipeline.preset=ps1"}).pipeline;
  EXPECT_EQ(pipeline.subpixel_bits, 4);
  EXPECT_EQ(pipeline.shading, Shading::kVertex);
  EXPECT_TRUE(pipeline.dither);
}

TEST(SceneKeys, LightsTurnTheStudioOffUnlessItIsNamed) {
  EXPECT_EQ(SpecOf(kCube).surroundings.environment.kind, EnvironmentKind::kStudio);
  EXPECT_EQ(SpecOf(kCube, {"lights.0.type=point"}).surroundings.environment.kind,
            EnvironmentKind::kNone);
  EXPECT_EQ(SpecOf(kCube, {"lights=[]", "environment=Studio"}).surroundings.environment.kind,
            EnvironmentKind::kStudio);
}

TEST(Settings, AreReadAsTheirKeyTakesThem) {
  const SceneSpec spec =
      SpecOf(kCube, {"objects.1.model=a, b.stl", "objects.2.model=12", "objects.2.scale=.5",
                     "size=30,20", "strict=True", "outputs=[depth.npy,color.png]"});
  EXPECT_EQ(spec.objects[1].model, "a, b.stl");
  EXPECT_EQ(spec.objects[2].model, "12");
  EXPECT_EQ(spec.objects[2].pose.transform[0][0], 0.5);
  EXPECT_EQ(spec.size.height, 20);
  EXPECT_TRUE(spec.strict);
  EXPECT_EQ(spec.outputs[0]->name, "depth.npy");
}

TEST(Templates, GiveTheModelToTheFirstObject) {
  const SceneSpec spec =
      Request::FromTemplate(R"({"objects": [{"shape": "cube", "id": 9}, {"shape": "plane"}]})",
                            "1,2")
          .Spec();
  EXPECT_EQ(spec.objects[0].model, "1,2");
  EXPECT_EQ(spec.objects[0].id, 9);
  EXPECT_EQ(spec.objects[1].shape, Shape::kPlane);
  EXPECT_EQ(Request::FromTemplate(R"({"size": 8})", "a.stl").Spec().objects[0].model, "a.stl");
}

TEST(OutputNames, PutEachViewInItsFolder) {
  EXPECT_THAT(
      Rendered::Parse(kCube, {"views.turntable=2", "outputs=color.png,depth.npy"}).OutputNames(),
      ElementsAre("000/color.png", "000/depth.npy", "001/color.png", "001/depth.npy"));
  EXPECT_EQ(Rendered::Parse(kCube, {"views.turntable=1001"}).OutputNames()[7], "0007/color.png");
}

TEST(Schema, HasKeysBoundsAndDefaultsThatASceneAccepts) {
  const json schema = json::parse(SceneSchema());
  EXPECT_EQ(schema["required"], json({"objects"}));
  const json& pipeline = schema["properties"]["pipeline"];
  EXPECT_EQ(pipeline["additionalProperties"], false);
  EXPECT_EQ(pipeline["properties"]["subpixel_bits"]["maximum"], 8);
  EXPECT_EQ(pipeline["properties"]["shading"]["default"], "pbr");
  EXPECT_EQ(schema["properties"]["camera"]["anyOf"].size(), 5);
  for (const auto& property : schema["properties"].items()) {
    if (!property.value().contains("default")) continue;
    EXPECT_NO_THROW(SpecOf(kCube, {property.key() + "=" + property.value()["default"].dump()}));
  }
}

TEST(ManifestText, AccountsForEveryTriangleAndHashesEachOutput) {
  const Rendered rendered(kCube, {"size=32", "pipeline.cull=back", "outputs=depth.png"});
  const json manifest = json::parse(ManifestJson(rendered.manifest));
  const json& stats = manifest["stats"];
  EXPECT_EQ(stats["triangles"], 12);
  EXPECT_EQ(stats["faced_away"], 6);
  EXPECT_EQ(stats["kept"], 6);
  EXPECT_TRUE(stats["ms"].contains("load") && stats["ms"].contains("encode"));
  EXPECT_GT(manifest["depth_scale"], 0);
  EXPECT_EQ(manifest["outputs"][0]["bytes"], rendered.files.at("depth.png").size());
  EXPECT_EQ(manifest["outputs"][0]["sha256"], Sha256Hex(rendered.files.at("depth.png")));
  EXPECT_EQ(Sha256Hex(AsBytes("abc")),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(ManifestText, HasCamerasThatGiveTheSameBytesAgain) {
  constexpr std::string_view kScene = R"({"size": [61, 40], "up": "z", "depth_scale": 0.001,
      "objects": [{"shape": "torus", "rotation": [20, 30, 0], "translation": [0.1, 0.2, 0.3]}],
      "outputs": ["color.png", "depth.png", "depth.npy", "normal.npy"]})";
  for (const std::string shading : {"pipeline.shading=lambert", "pipeline.shading=pbr"}) {
    for (const std::string views :
         {R"(views={"turntable": 3})",
          R"(views=[{}, {"camera": {"projection": "orthographic", "azimuth": 200}},
            {"camera": {"type": "look_at", "eye": [0, 0, 3]}},
            {"camera": {"type": "opencv", "K": [[50, 1, 30], [0, 52, 20], [0, 0, 1]],
                        "R": [0.1, 0.2, 0.3], "t": [[0], [0], [3]]}},
            {"camera": {"type": "matrix", "projection": [1,0,0,0, 0,1,0,0, 0,0,-1,0, 0,0,0,1]}}])"}) {
      const Rendered all(kScene, {shading, views});
      EXPECT_THAT(all.WarningCodes(), ElementsAre());
      const json manifest = json::parse(ManifestJson(all.manifest));
      for (const auto& view : manifest["views"].items()) {
        const Rendered again(kScene, {shading, "camera=" + view.value()["camera"].dump()});
        for (const auto& [name, bytes] : again.files) {
          EXPECT_TRUE(bytes == all.files.at(view.key() + "/" + name)) << view.key() << name;
        }
      }
    }
  }
}

TEST(JsonText, GivesShortestDigitsAndIndentsOnlyTheRootAndLongLists) {
  const auto pair = [](size_t i) { return Json{i, 0.5}; };
  // Json::dump gives the last number as 9.999999999999999e+22.
  const Json tree = {{"numbers", {35.0, -0.0, HUGE_VAL, JsonFloat(0.1F), 1e23}},
                     {"long", LongList(2, pair)},
                     {"none", LongList(0, pair)}};
  EXPECT_EQ(JsonText(tree, Layout::kIndented), R"({
  "numbers": [35, 0, null, 0.1, 1e+23],
  "long": [
    [0, 0.5],
    [1, 0.5]
  ],
  "none": []
})");
}

TEST(ErrorText, StaysJsonWhateverTheBytes) {
  const std::string bytes = "a\xFF\n\"\xC3\xA9";
  const json error = json::parse(ErrorJson({ErrorKind::kInvalid, "code", bytes, "/p"}));
  EXPECT_EQ(error["detail"], "a\uFFFD\n\"\u00E9");
  EXPECT_EQ(error["pointer"], "/p");
  Warnings warnings;
  warnings.Add({"code", bytes});
  EXPECT_EQ(WarningsJson(warnings), R"([{"code": "code", "message": "a\ufffd\n\"\u00e9"}])");
}

TEST(Inspect, DescribesAModel) {
  const TestSource source("a.obj", "mtllib gone.mtl\n" + std::string(kTriangleObj));
  const Inspection inspection = Inspect(Request::FromModel("a.obj"), source);
  const json report = json::parse(inspection.json);
  EXPECT_EQ(report["format"], "obj");
  EXPECT_EQ(report["triangles"], 1);
  EXPECT_EQ(report["vertices"], 3);
  EXPECT_EQ(report["bounds"], json::parse(R"({"min": [0, 0, 0], "max": [2, 3, 0]})"));
  EXPECT_THAT(report["warnings"][0]["message"].get<std::string>(), HasSubstr("gone.mtl"));
  EXPECT_THAT(inspection.text, HasSubstr("0, 0, 0 to 2, 3, 0"));
  EXPECT_EQ(ErrorOf([&] { Inspect(Request::FromScene(kCube), source); }).code, "no_model");
}

}  // namespace
}  // namespace rasterd
