#include <fmt/core.h>
#include <zip.h>

#include "core/image/decode.h"
#include "core/import/zip/archive.h"
#include "mesh_helpers.h"
#include "tests/support/errors.h"
#include "tests/support/limits.h"

namespace rasterd {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string Zip(const FileContents& files, int method = ZIP_CM_DEFAULT) {
  zip_source_t* buffer = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(buffer);
  zip_t* archive = zip_open_from_source(buffer, ZIP_TRUNCATE, nullptr);
  for (const auto& [name, content] : files) {
    const zip_int64_t index = zip_file_add(
        archive, name.c_str(), zip_source_buffer(archive, content.data(), content.size(), 0), 0);
    zip_set_file_compression(archive, index, method, 0);
  }
  zip_close(archive);
  zip_stat_t stat;
  zip_source_stat(buffer, &stat);
  std::string bytes(stat.size, '\0');
  zip_source_open(buffer);
  zip_source_read(buffer, bytes.data(), bytes.size());
  zip_source_close(buffer);
  zip_source_free(buffer);
  return bytes;
}

constexpr const char* kOneTriangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

TEST(Zip, ModelFindsItsSideFilesInTheArchiveAlone) {
  const std::string obj = std::string("mtllib a.mtl\nusemtl m\n") + kOneTriangle;
  const Model model =
      ImportText(Zip({{"kit/a.obj", obj},
                      {"kit\\A.MTL", "newmtl m\nKd 1 0 0\nmap_Ke ../../outside.png"},
                      {"__MACOSX/kit/._a.obj", std::string(999, 'x')}}),
                 {{"outside.png", "x"}});
  EXPECT_EQ(model.format, "obj");
  EXPECT_EQ(OnlyPart(model).material->base_color, kPureRed);
  EXPECT_THAT(WarningCodes(model), ElementsAre("missing_texture"));
}

TEST(Zip, LargestModelIsDrawnUnlessOneIsPicked) {
  const std::string zip =
      Zip({{"a/small.obj", kOneTriangle}, {"big.obj", std::string(kOneTriangle) + "f 3 2 1"}});
  EXPECT_EQ(CountTriangles(ImportText(zip)), 2);
  EXPECT_THAT(WarningCodes(ImportText(zip)), ElementsAre("several_models"));
  const Model picked = ImportText(zip, {}, "kit.zip", "small.obj");
  EXPECT_EQ(CountTriangles(picked), 1);
  EXPECT_THAT(WarningCodes(picked), ElementsAre());
  EXPECT_THAT(ErrorOf([&] { ImportText(zip, {}, "kit.zip", "b.obj"); }).what(),
              HasSubstr("a/small.obj"));
}

TEST(Zip, IsNotMistakenForAFormatWhoseMarkItHolds) {
  // A member's name is never compressed.
  for (const char* mark : {"<COLLADA", "FBXHeaderExtension:"}) {
    EXPECT_EQ(ImportText(Zip({{mark, "x"}, {"a.obj", kOneTriangle}})).format, "obj") << mark;
  }
}

TEST(Zip, BombsAndArchivesWithoutAModelAreRefused) {
  std::string bomb = Zip({{"a.obj", std::string(1000, ' ')}});
  bomb = ReplaceAll(bomb, BytesOf(uint32_t{1000}), BytesOf(uint32_t{1} << 30));
  EXPECT_EQ(ImportError(bomb).kind, ErrorKind::kTooLarge);
  EXPECT_THAT(ImportError(Zip({{"a.obj", Zip({{"b.obj", kOneTriangle}})}})).what(),
              HasSubstr("zip within a zip"));
  EXPECT_EQ(ImportError(Zip({{"readme.txt", "x"}})).code, "no_model");
}

TEST(Zip, SurvivesDamage) {
  for (const int method : {ZIP_CM_STORE, ZIP_CM_DEFLATE, ZIP_CM_BZIP2}) {
    ExpectSurvivesDamage(Zip({{"a.obj", kOneTriangle}}, method),
                         [](const std::string& damaged) { return ImportText(damaged); });
  }
}

TEST(Zip, EachMethodIsReadAndChecked) {
  for (const int method : {ZIP_CM_STORE, ZIP_CM_DEFLATE, ZIP_CM_BZIP2}) {
    std::string zip = Zip({{"a.obj", kOneTriangle + std::string(1 << 20, ' ')}}, method);
    EXPECT_EQ(CountTriangles(ImportText(zip)), 1) << method;
    ExpectStops(4, [&] { static_cast<void>(Archive({AsBytes(zip)}).Open("a.obj")); });
    zip[zip.rfind("PK\x01\x02") + 16] ^= 1;
    EXPECT_THAT(ImportError(zip).what(), HasSubstr("it is damaged")) << method;
  }
}

TEST(Zip, APasswordOrAnUnknownMethodIsNamed) {
  for (const auto& [field, cause] :
       std::map<size_t, std::string>{{8, "password"}, {10, "method"}}) {
    std::string zip = Zip({{"a.obj", kOneTriangle}});
    zip[zip.rfind("PK\x01\x02") + field] |= 1;
    EXPECT_THAT(ImportError(zip).what(), HasSubstr(cause));
  }
}

// The archive's one record gets these extra fields.
std::string WithExtras(std::string zip, const std::string& extras) {
  const size_t record = zip.rfind("PK\x01\x02");
  const size_t end = zip.rfind("PK\x05\x06");
  zip.replace(record + 30, 2, BytesOf(static_cast<uint16_t>(extras.size())));
  zip.replace(end + 12, 4, BytesOf(static_cast<uint32_t>(end - record + extras.size())));
  return zip.insert(end, extras);
}

TEST(Zip, NamesAreInUtf8OrCodePage437OrAnExtraField) {
  const std::string zip = Zip({{"12345", "x"}});
  const auto names = [](const std::string& bytes) { return Archive({AsBytes(bytes)}).List(); };
  EXPECT_THAT(names(ReplaceAll(zip, "12345", "bär.")), ElementsAre("bär."));
  EXPECT_THAT(names(ReplaceAll(zip, "12345", "\x84\xB0\xE1x\xFF")), ElementsAre("ä░ßx\u00A0"));
  const std::string unicode =
      WithExtras(zip, "up" + BytesOf(uint16_t{8}) + '\1' + BytesOf(uint32_t{0xCBF53A1C}) + "猫");
  EXPECT_THAT(names(unicode), ElementsAre("猫"));
  EXPECT_THAT(names(ReplaceAll(unicode, "12345", "other")), ElementsAre("other"));
}

TEST(Zip, WideNumbersAndACommentAreRead) {
  const uint64_t size = std::strlen(kOneTriangle);
  std::string zip = WithExtras(
      Zip({{"a.obj", kOneTriangle}}, ZIP_CM_STORE),
      BytesOf(std::array<uint16_t, 2>{1, 24}) + BytesOf(std::array<uint64_t, 3>{size, size, 0}));
  const uint64_t record = zip.rfind("PK\x01\x02");
  const uint64_t end = zip.rfind("PK\x05\x06");
  zip.replace(record + 20, 8, 8, '\xFF').replace(record + 42, 4, 4, '\xFF').resize(end);
  zip += "PK\x06\x06" + BytesOf(uint64_t{44}) + std::string(12, '\0') +
         BytesOf(std::array<uint64_t, 4>{1, 1, end - record, record});
  zip += "PK\x06\x07" + BytesOf(uint32_t{0}) + BytesOf(end) + BytesOf(uint32_t{1});
  zip += "PK\x05\x06" + std::string(16, '\xFF') + BytesOf(uint16_t{22});
  EXPECT_EQ(CountTriangles(ImportText(zip + "PK\x05\x06" + std::string(18, '\0'))), 1);
}

// `looks` are further attributes of the first triangles.
std::string MeshObject(std::string_view attributes,
                       const std::vector<Triangle>& triangles = CubeTriangles(),
                       std::vector<std::string> looks = {}) {
  looks.resize(triangles.size());
  std::string vertices;
  std::string faces;
  for (size_t i = 0; i < triangles.size(); ++i) {
    for (const Vec3f p : triangles[i]) {
      vertices += fmt::format("<vertex x=\"{}\" y=\"{}\" z=\"{}\"/>\n", p.x, p.y, p.z);
    }
    faces += fmt::format("<triangle v1=\"{}\" v2=\"{}\" v3=\"{}\" {}/>\n", 3 * i, 3 * i + 1,
                         3 * i + 2, looks[i]);
  }
  return fmt::format(
      "<object {}><mesh><vertices>{}</vertices><triangles>{}</triangles></mesh></object>",
      attributes, vertices, faces);
}

std::string Group(int id, std::string_view components) {
  return fmt::format("<object id='{}'><components>{}</components></object>", id, components);
}

std::string PartXml(std::string_view resources, std::string_view build = "<item objectid='1'/>",
                    std::string_view attributes = "") {
  return fmt::format(
      "<?xml version='1.0'?>\n<model {}><resources>{}</resources><build>{}</build></model>",
      attributes, resources, build);
}

std::string Package(const std::string& root, FileContents files = {}) {
  files["_rels/.rels"] =
      "<Relationships><Relationship Target='/3D/root.model' Type='x/3dmodel'/></Relationships>";
  files["3D/root.model"] = root;
  return Zip(files);
}

std::vector<Color> BaseColors(const Model& model) {
  std::vector<Color> colors;
  for (const Part& part : AllParts(model)) colors.push_back(part.material->base_color);
  return colors;
}

TEST(ThreeMf, ComponentsReachOtherPartsWithTheirOwnIds) {
  const std::string root =
      PartXml(Group(1, "<component p:path='/3D/Objects/a.model' objectid='1'/>"));
  const Model model =
      ImportText(Package(root, {{"3D/Objects/a.model", PartXml(MeshObject("id='1'"), "")}}));
  EXPECT_EQ(model.format, "3mf");
  EXPECT_EQ(model.unit, "millimeter");
  EXPECT_EQ(CountTriangles(model), 12);
  EXPECT_THAT(ImportError(Package(root)).what(), HasSubstr("/3D/Objects/a.model"));
}

TEST(ThreeMf, TransformsCompose) {
  const Bounds bounds = WorldBounds(ImportText(Package(
      PartXml(MeshObject("id='2'") +
                  Group(1, "<component objectid='2' transform='0 1 0 -1 0 0 0 0 1 10 0 0'/>"),
              "<item objectid='1' transform='1 0 0 0 1 0 0 0 1 0 5 0'/>"))));
  EXPECT_EQ(bounds.low, (Vec3{9, 5, 0}));
  EXPECT_EQ(bounds.high, (Vec3{10, 6, 1}));
}

TEST(ThreeMf, PartsAreConvertedToTheRootsUnit) {
  const Model model = ImportText(
      Package(PartXml("", "<item p:path='/3D/a.model' objectid='1'/>", "unit='centimeter'"),
              {{"3D/a.model", PartXml(MeshObject("id='1'"), "", "unit='inch'")}}));
  EXPECT_EQ(model.unit, "centimeter");
  EXPECT_DOUBLE_EQ(WorldBounds(model).high.x, 2.54);
}

TEST(ThreeMf, InstancesShareTheirMesh) {
  const std::vector<Part> parts = AllParts(ImportText(
      Package(PartXml(MeshObject("id='1'"), "<item objectid='1'/><item objectid='1'/>"))));
  ASSERT_EQ(parts.size(), 2);
  EXPECT_EQ(parts[0].mesh, parts[1].mesh);
}

TEST(ThreeMf, ARunOfInstancesIsOneNode) {
  const Model model =
      ImportText(Package(PartXml(MeshObject("id='1'") + MeshObject("id='2'"),
                                 "<item objectid='1' transform='1 0 0 0 1 0 0 0 1 -3 0 0'/><item "
                                 "objectid='1' transform='1 0 0 0 1 0 0 0 1 5 0 0'/>"
                                 "<item objectid='2'/><item objectid='1'/>")));
  EXPECT_EQ(model.nodes.size(), 3);
  EXPECT_EQ(CountTriangles(model), 48);
  EXPECT_EQ(WorldBounds(model).low.x, -3);
  EXPECT_EQ(WorldBounds(model).high.x, 6);
}

TEST(ThreeMf, TheXmlTreeIsChargedAndCanBeStopped) {
  const std::string package =
      Package(PartXml(MeshObject("id='1'") + ReplaceAll(std::string(200'000, 'x'), "x", "<a/>")));
  ExpectCharged(int64_t{200'000} * 64, [&] { ImportText(package); });
  ExpectStops(200'000, [&] { ImportText(package); });
}

TEST(ThreeMf, CyclesAndExplodingTreesAreRefused) {
  EXPECT_THAT(ImportError(Package(PartXml(Group(1, "<component objectid='2'/>") +
                                          Group(2, "<component objectid='1'/>"))))
                  .what(),
              HasSubstr("cycle"));
  for (const auto& [levels, component] :
       std::map<int, std::string>{{60, "<component objectid='N'/><component objectid='N'/>"},
                                  {5000, "<component objectid='N'/>"}}) {
    std::string objects = MeshObject(fmt::format("id='{}'", levels));
    for (int id = 1; id < levels; ++id)
      objects += Group(id, ReplaceAll(component, "N", std::to_string(id + 1)));
    EXPECT_EQ(ImportError(Package(PartXml(objects))).kind, ErrorKind::kTooLarge);
  }
}

TEST(ThreeMf, ListsMayUseAllOfXmlsFreedoms) {
  const std::string xml = PartXml(MeshObject("id='1'", SteppedSheet(30)));
  const Model clean = ImportText(Package(xml));
  EXPECT_EQ(CountTriangles(clean), 1800);
  for (const auto& [from, to] :
       std::map<std::string, std::string>{{"\"", "'"},
                                          {"=", " =\r\n"},
                                          {"<vertex", "<!-- <vertex x='9'/> --><vertex"},
                                          {"<triangle ", "<c:triangle other='a>b'\t"},
                                          {"\" />", "\"></triangle>"},
                                          {"<mesh>", "<!-- <vertices> --><mesh>"}}) {
    EXPECT_TRUE(DrawSame(ImportText(Package(ReplaceAll(xml, from, to))), clean)) << to;
  }
}

TEST(ThreeMf, ErrorsNameThePart) {
  const auto error = [](std::string_view from, std::string_view to) {
    return std::string(
        ImportError(Package(ReplaceAll(PartXml(MeshObject("id='1'")), from, to))).what());
  };
  EXPECT_THAT(error("v3=\"35\"", "v3=\"36\""), HasSubstr("3D/root.model: Object 1 uses vertex 36"));
  EXPECT_THAT(error("y=\"1\"", "y=\"one\""), HasSubstr("3D/root.model: Line 4: The y of a vertex"));
  EXPECT_THAT(error("objectid='1'", "objectid='7'"), HasSubstr("Object 7 is used but not defined"));
}

constexpr const char* kProperties =
    "<basematerials id='2'><base displaycolor='#FF0000'/><base "
    "displaycolor='#0000FFFF'/></basematerials>"
    "<m:colorgroup id='3'><m:color color='#FF0000'/><m:color color='#0000FF'/></m:colorgroup>"
    "<m:texture2d id='4' path='/3D/t.tga' tilestyleu='mirror'/>"
    "<m:texture2dgroup id='5' texid='4'><m:tex2coord u='0.25' v='0'/><m:tex2coord u='0.75' "
    "v='1'/></m:texture2dgroup>"
    "<m:multiproperties id='6' pids='3 5'><m:multi pindices='0 0'/><m:multi pindices='0 "
    "1'/></m:multiproperties>"
    "<m:compositematerials id='7' matid='2' matindices='0 1'><m:composite values='0.5 "
    "0.5'/></m:compositematerials>";

Model Dressed(const std::string& look) {
  return ImportText(Package(
      PartXml(kProperties + MeshObject("id='1' pid='2' pindex='1'", {CubeTriangles()[0]}, {look})),
      {{"3D/t.tga", ImageFile({{0, 255, 0, 255}, {0, 255, 0, 0}})}}));
}

TEST(ThreeMf, TrianglesOverrideTheirObjectsMaterial) {
  EXPECT_THAT(BaseColors(Dressed("")), ElementsAre(kPureBlue));
  EXPECT_THAT(BaseColors(Dressed("p1='0'")), ElementsAre(kPureRed));
  EXPECT_THAT(BaseColors(Dressed("pid='7' p1='0'")), ElementsAre(Color{0.5F, 0, 0.5F, 1}));
  EXPECT_THAT(WarningCodes(Dressed("pid='2' p1='2'")), ElementsAre("missing_material"));
}

TEST(ThreeMf, CornersHaveColoursOrTextureCoordinates) {
  EXPECT_THAT(OnlyPart(Dressed("pid='3' p1='0' p2='1' p3='0'")).mesh->colors,
              ElementsAre(kPureRed, kPureBlue, kPureRed));
  const Part part = OnlyPart(Dressed("pid='5' p1='1'"));
  EXPECT_THAT(part.mesh->uvs[0], testing::Each(Vec2f{0.75F, 0}));
  EXPECT_EQ(part.material->Map(MapKind::kBaseColor).sampler.wrap_u, Wrap::kMirror);
}

TEST(ThreeMf, LowerLayerShowsThroughATransparentTexture) {
  const Part part = OnlyPart(Dressed("pid='6' p1='0' p2='1' p3='0'"));
  const Image<Rgba8> image = DecodeImage(part.material->Map(MapKind::kBaseColor).image->bytes.view);
  const auto texel = [&](Vec2f uv) {
    return image.At(static_cast<int>(uv.x * static_cast<float>(image.width)),
                    static_cast<int>(uv.y * static_cast<float>(image.height)));
  };
  EXPECT_EQ(texel(part.mesh->uvs[0][0]), (Rgba8{0, 255, 0, 255}));
  EXPECT_EQ(texel(part.mesh->uvs[0][1]), (Rgba8{255, 0, 0, 255}));
}

Model BambuProject(std::string_view second_part, const std::vector<std::string>& paint = {}) {
  return ImportText(Package(
      PartXml(MeshObject("id='2'", CubeTriangles(), paint) + MeshObject("id='3'") +
              Group(1, "<component objectid='2'/><component objectid='3'/>")),
      {{"Metadata/model_settings.config",
        fmt::format("<config><object id='1'><metadata key='extruder' value='1'/>"
                    "<part id='2' subtype='normal_part'/><part id='3' {}</part></object></config>",
                    second_part)},
       {"Metadata/project_settings.config",
        "{\"filament_colour\": [\n\"#FF0000\",\n\"#0000FF\", \"#FFFFFF\"]}"}}));
}

TEST(ThreeMf, BambuModifiersAreNotSolids) {
  for (const char* kind : {"modifier_part", "negative_part", "support_blocker"}) {
    const Model model = BambuProject(fmt::format("subtype='{}'>", kind));
    EXPECT_THAT(BaseColors(model), ElementsAre(Material().base_color));
    EXPECT_THAT(WarningCodes(model), ElementsAre("skipped_volumes"));
  }
}

TEST(ThreeMf, SeveralFilamentsShowTheirColours) {
  EXPECT_THAT(BaseColors(BambuProject("><metadata key='extruder' value='2'/>")),
              ElementsAre(kPureRed, kPureBlue));
  EXPECT_THAT(BaseColors(BambuProject("subtype='modifier_part'>",
                                      {"paint_color='0C'", "paint_color='08883'"})),
              ElementsAre(kWhite, kPureBlue, kPureRed));
}

TEST(ThreeMf, PrusaVolumesAreRangesOfTriangles) {
  // A further instance of an object is an object that holds it.
  const Model model = ImportText(Package(
      PartXml(MeshObject("id='1'") + Group(2, "<component objectid='1'/>"), "<item objectid='2'/>"),
      {{"Metadata/Slic3r_PE_model.config",
        "<config><object id='1'><volume firstid='0' lastid='1'/>"
        "<volume firstid='2' lastid='6'><metadata key='volume_type' "
        "value='NegativeVolume'/></volume>"
        "<volume firstid='7' lastid='11'><metadata key='extruder' "
        "value='2'/></volume></object></config>"},
       {"Metadata/Slic3r_PE.config",
        "; extruder_colour = \"\";#0000FF\n; filament_colour = #FF0000;#00FF00\n"}}));
  EXPECT_EQ(CountTriangles(model), 7);
  EXPECT_THAT(BaseColors(model), ElementsAre(kPureRed, kPureBlue));
}

TEST(ThreeMf, SurvivesDamage) {
  const std::string xml =
      PartXml(kProperties +
              MeshObject("id='8' pid='2' pindex='1'", {CubeTriangles()[0], CubeTriangles()[1]},
                         {"pid='5' p1='0' p2='1' p3='1'", "pid='3' p1='1'"}) +
              Group(1, "<component objectid='8' transform='1 0 0 0 1 0 0 0 1 0 5 0'/>"));
  ExpectSurvivesDamage(xml,
                       [](const std::string& damaged) { return ImportText(Package(damaged)); });
}

}  // namespace
}  // namespace rasterd
