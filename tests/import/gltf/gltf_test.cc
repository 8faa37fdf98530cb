#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include "gltf_fixture.h"
#include "tests/support/limits.h"

namespace rasterd {
namespace {

using nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class StoppedAtALargeBlock : public WatchedWork {
 public:
  void Charge(uint64_t bytes, uint64_t overdraft) override {
    WatchedWork::Charge(bytes, overdraft);
    if (bytes < 8 << 20) return;
    ++large_blocks;
    stop_after_checks = checks + 1;
    Check();
  }

  int large_blocks = 0;
};

TEST_F(Gltf, UrisAreDecodedOnceAndRawSpacesPass) {
  root["buffers"][0]["uri"] = "a b.bin";
  root["images"] = {{{"uri", "c%2520d.png"}}};
  root["textures"] = {{{"source", 0}}};
  root["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = 0;
  Primitive()["material"] = 0;
  const Model model = Read({{"c%20d.png", "right"}, {"c d.png", "wrong"}});
  EXPECT_EQ(AsText(ImagesOf(model).at(0)->bytes.view), "right");
}

TEST_F(Gltf, WebpIsPreferredAndKtx2OnlyWarns) {
  root["extensionsRequired"] = {"EXT_texture_webp", "KHR_texture_basisu", "ACME_glitter"};
  root["images"] = {{{"uri", "data:image/webp;base64,d2VicA=="}}};
  root["textures"][0]["extensions"]["EXT_texture_webp"]["source"] = 0;
  root["textures"][1]["extensions"]["KHR_texture_basisu"]["source"] = 0;
  root["materials"][0] = {{"occlusionTexture", {{"index", 0}}}, {"normalTexture", {{"index", 1}}}};
  Primitive()["material"] = 0;
  const Model model = Read();
  EXPECT_EQ(AsText(ImagesOf(model).at(0)->bytes.view), "webp");
  EXPECT_THAT(WarningCodes(model), ElementsAre("unsupported_extension", "unsupported_image"));
}

TEST_F(Gltf, QuantizedPositionsAreScaled) {
  Attributes()["POSITION"] = Add<uint16_t>("VEC3", {0, 0, 0, 65535, 0, 0, 0, 65535, 0});
  root["accessors"][1]["normalized"] = true;
  root["nodes"][0]["scale"] = {3, 3, 3};
  EXPECT_EQ(Corner(), (Vec3{3, 0, 0}));
}

TEST_F(Gltf, MeshoptIsUnpackedAndFiltered) {
  constexpr uint32_t kThreeHalves = 0xFF000003;
  const std::array<uint32_t, 9> vertices = {0, 0, 0, kThreeHalves, 0, 0, 0, 1, 0};
  std::vector<uint8_t> packed(meshopt_encodeVertexBufferBound(3, 12));
  packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), vertices.data(), 3, 12));
  const size_t view = AddView({packed.begin(), packed.end()});
  json extension = root["bufferViews"][view];
  extension.update(
      {{"count", 3}, {"byteStride", 12}, {"mode", "ATTRIBUTES"}, {"filter", "EXPONENTIAL"}});
  root["bufferViews"][0]["extensions"]["EXT_meshopt_compression"] = extension;
  EXPECT_EQ(Corner(), (Vec3{1.5, 0, 0}));
}

TEST_F(Gltf, MeshoptVersion1AndItsColorFilterNeedNoFallback) {
  // Plain deltas, by byte, of luma, two chromas and alpha. The first colour has 6 bits, not 8.
  const std::string stream = std::string(
                                 "\xA1\xFF"
                                 "\0\x4A\0"
                                 "\0\x6A\xEF"
                                 "\0\x3D\0"
                                 "\0\x7F\0",
                                 14) +
                             std::string(19, '\0') + std::string("\x1E\x0A\xFB\x2A\0", 5);
  Attributes()["COLOR_0"] = Add("VEC4", std::vector<uint16_t>(12));
  root["accessors"][1].update({{"componentType", 5121}, {"normalized", true}});
  const size_t view = AddView(stream);
  json extension = root["bufferViews"][view];
  extension.update({{"count", 3}, {"byteStride", 4}, {"mode", "ATTRIBUTES"}, {"filter", "COLOR"}});
  root["buffers"][1] = {{"uri", "absent.bin"}};
  root["bufferViews"][1] = {{"buffer", 1},
                            {"extensions", {{"KHR_meshopt_compression", extension}}}};
  const Model model = Read();
  std::vector<long> codes;
  for (const Color c : OnlyPart(model).mesh->colors) {
    for (const float value : {c.r, c.g, c.b, c.a}) codes.push_back(std::lround(value * 255));
  }
  // 30, 10, -5 and 0b101010 are 45, 25, 25 and 20 sixty-thirds. Then come 67, 63, -36 and 0xEA.
  EXPECT_THAT(codes, ElementsAre(182, 101, 101, 81, 166, 31, 40, 212, 46, 31, 160, 212));
}

TEST_F(Gltf, MeshoptIsInterrupted) {
  constexpr int64_t kCount = int64_t{48} << 20;
  // Zeros pack into a byte for 16 vertices. The stream is too long, which shows only at its end.
  const size_t view = AddView('\xA0' + std::string(kCount / 16 + 99, '\0'));
  json extension = root["bufferViews"][view];
  extension.update({{"count", kCount}, {"byteStride", 4}, {"mode", "ATTRIBUTES"}});
  root["bufferViews"][0]["extensions"]["EXT_meshopt_compression"] = extension;
  StoppedAtALargeBlock work;
  work.Run([&] { EXPECT_THAT(Refusal(), HasSubstr("stopped")); });
  EXPECT_GT(work.peak, 4 * kCount);
}

TEST_F(Gltf, DracoMatchesWithinItsQuantization) {
  const std::array<Vec3f, 3> corners = {{{2, 0, 0}, {3, 0, 0}, {2, 1, 0}}};
  const Vec3f normal = Normalize(Vec3f{-1, 2, -3});
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(1);
  builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  builder.AddAttribute(draco::GeometryAttribute::NORMAL, 3, draco::DT_FLOAT32);
  builder.SetAttributeValuesForFace(0, draco::FaceIndex(0), corners.data(), &corners[1],
                                    &corners[2]);
  builder.SetAttributeValuesForFace(1, draco::FaceIndex(0), &normal, &normal, &normal);
  draco::Encoder encoder;
  encoder.SetAttributeQuantization(draco::GeometryAttribute::POSITION, 12);
  encoder.SetAttributeQuantization(draco::GeometryAttribute::NORMAL, 10);
  draco::EncoderBuffer packed;
  ASSERT_TRUE(encoder.EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());
  Attributes()["NORMAL"] = 0;
  Primitive()["extensions"]["KHR_draco_mesh_compression"] = {
      {"bufferView", AddView({packed.data(), packed.size()})},
      {"attributes", {{"POSITION", 0}, {"NORMAL", 1}}}};
  const Model model = Read();
  EXPECT_LT(Length(WorldBounds(model).high - Vec3{3, 1, 0}), 1e-3);
  EXPECT_LT(Length(OnlyPart(model).mesh->normals.at(0) - normal), 1e-2);
  Primitive()["extensions"]["KHR_draco_mesh_compression"]["attributes"]["NORMAL"] = 7;
  EXPECT_THAT(WarningCodes(Read()), ElementsAre("skipped_part"));
}

TEST_F(Gltf, AShortageOrAStopWithinDracoIsNoFaultOfTheFile) {
  constexpr int kFaces = 1'000'000;
  draco::Mesh mesh;
  mesh.set_num_points(3);
  draco::GeometryAttribute layout;
  layout.Init(draco::GeometryAttribute::POSITION, nullptr, 3, draco::DT_FLOAT32, false,
              sizeof(Vec3f), 0);
  mesh.AddAttribute(layout, true, 3);
  for (int i = 0; i < kFaces; ++i)
    mesh.AddFace({draco::PointIndex(0), draco::PointIndex(1), draco::PointIndex(2)});
  draco::Encoder encoder;
  encoder.SetEncodingMethod(draco::MESH_SEQUENTIAL_ENCODING);
  draco::EncoderBuffer packed;
  ASSERT_TRUE(encoder.EncodeMeshToBuffer(mesh, &packed).ok());
  Primitive()["extensions"]["KHR_draco_mesh_compression"] = {
      {"bufferView", AddView({packed.data(), packed.size()})}, {"attributes", {{"POSITION", 0}}}};
  ExpectCharged(int64_t{24} * kFaces, [&] { Read(); });
  // Unless it is refused, the decoder goes on to allocate after its list of faces.
  StoppedAtALargeBlock stopped;
  stopped.Run([&] { EXPECT_THAT(Refusal(), HasSubstr("stopped")); });
  EXPECT_EQ(stopped.large_blocks, 1);
}

TEST_F(Gltf, ASkinnedMeshFollowsItsJointAndNotItsNode) {
  Attributes()["JOINTS_0"] = Add("VEC4", std::vector<uint16_t>(12));
  Attributes()["WEIGHTS_0"] = Add<float>("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0});
  root["nodes"] = json::parse(R"([{"mesh": 0, "skin": 0, "translation": [0, 7, 0]},
                                  {"scale": [100, 100, 100], "translation": [500, 0, 0]}])");
  root["skins"][0]["joints"] = {1};
  EXPECT_LT(Length(Corner() - Vec3{600, 0, 0}), 1e-4);
}

TEST_F(Gltf, MirrorsShareTheMeshAndCancel) {
  root["nodes"] = json::parse(R"([{"mesh": 0, "scale": [-1, 1, 1], "children": [1]},
                                  {"mesh": 0, "scale": [-1, 1, 1]}])");
  const std::vector<Item> items = Pose(Read()).items;
  EXPECT_EQ(items.at(0).mesh, items.at(1).mesh);
  EXPECT_EQ(Determinant3(items[0].transform), -1);
  EXPECT_EQ(Determinant3(items[1].transform), 1);
  EXPECT_FALSE(items[0].material->double_sided);
}

TEST_F(Gltf, APrimitiveKeepsOnlyItsOwnVerticesAndGainsNoNormals) {
  Attributes()["POSITION"] = Add("VEC3", std::vector<float>(3000));
  Primitive()["indices"] = Add<uint16_t>("SCALAR", {900, 5, 70, 80});
  Primitive()["mode"] = 5;
  const Model model = Read();
  EXPECT_EQ(OnlyPart(model).mesh->positions.size(), 4);
  EXPECT_THAT(OnlyPart(model).mesh->indices, ElementsAre(3, 0, 1, 0, 2, 1));
  EXPECT_TRUE(OnlyPart(model).mesh->normals.empty());
}

TEST_F(Gltf, SparseMorphsFollowTheirWeights) {
  const size_t places = Add<uint16_t>("SCALAR", {1});
  const size_t offsets = Add<float>("VEC3", {0, 0, 4});
  root["accessors"][offsets] = {{"type", "VEC3"}, {"componentType", 5126}, {"count", 3}};
  root["accessors"][offsets]["sparse"] = {
      {"count", 1},
      {"indices", {{"bufferView", places}, {"componentType", 5123}}},
      {"values", {{"bufferView", offsets}}}};
  Primitive()["targets"][0]["POSITION"] = offsets;
  root["meshes"][0]["weights"] = {0.5};
  EXPECT_EQ(Corner(), (Vec3{1, 0, 2}));
}

TEST_F(Gltf, AnimationTurnsAtASteadySpeedAndNamesItself) {
  json& animation = root["animations"][0];
  animation = json::parse(
      R"({"name": "Spin", "channels": [{"sampler": 0, "target": {"node": 0, "path": "rotation"}}]})");
  animation["samplers"][0] = {{"input", Add<float>("SCALAR", {0, 3})},
                              {"output", Add<float>("VEC4", {0, 0, 0, 1, 0, 0, 1, 0})}};
  EXPECT_NEAR(Corner({.time = 1}).x, 0.5, 1e-6);
  EXPECT_NEAR(Corner({.time = 9, .animation = "Spin"}).x, -1, 1e-6);
  EXPECT_THAT(ErrorOf([&] { Corner({.animation = "Run"}); }).what(), HasSubstr("Spin"));
}

TEST_F(Gltf, AVariantSwapsMaterials) {
  root["materials"] = {{{"name", "velvet"}}};
  root["extensions"]["KHR_materials_variants"]["variants"] = {{{"name", "Soft"}}};
  Primitive()["extensions"]["KHR_materials_variants"]["mappings"][0] = {{"material", 0},
                                                                        {"variants", {0}}};
  EXPECT_EQ(Pose(Read()).items.at(0).material->name, "");
  EXPECT_EQ(Pose(Read(), {.variant = "Soft"}).items.at(0).material->name, "velvet");
}

TEST_F(Gltf, CyclesAndFalseCountsAreRefusedWithTheirPlace) {
  root["accessors"][0]["count"] = 500'000'000;
  EXPECT_THAT(Refusal(), HasSubstr("/accessors/0 needs"));
  root["accessors"][0].erase("bufferView");
  EXPECT_THAT(Refusal(), HasSubstr("/accessors/0/count"));
  root["nodes"][0]["children"] = {0};
  EXPECT_THAT(Refusal(), HasSubstr("/nodes/0 is in or below a cycle"));
}

TEST_F(Gltf, DeepJsonAndInstanceExplosionsAreRefused) {
  EXPECT_EQ(ImportError("{\"asset\":" + std::string(100'000, '[')).kind, ErrorKind::kTooLarge);
  root["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["SCALE"] =
      Add("VEC3", std::vector<float>(60'000, 1));
  root["meshes"][0]["primitives"] = std::vector<json>(200, Primitive());
  EXPECT_THAT(Refusal(), HasSubstr("instances"));
}

TEST_F(Gltf, ADamagedGlbIsReadOrRefused) {
  root["buffers"][0].erase("uri");
  const auto chunk = [](const std::string& type, const std::string& body) {
    return BytesOf(static_cast<uint32_t>(body.size())) + type + body;
  };
  const std::string glb = "glTF" + BytesOf(2) + BytesOf(0) + chunk("JSON", root.dump()) +
                          chunk(std::string("BIN") + '\0', binary);
  EXPECT_EQ(CountTriangles(ImportText(glb)), 1);
  ExpectSurvivesDamage(glb, [](const std::string& damaged) { return ImportText(damaged); });
}

}  // namespace
}  // namespace rasterd
