#include "core/image/decode.h"
#include "packages.h"
#include "tests/support/limits.h"

namespace rasterd {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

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
    "<m:colorgroup id='3'><m:color color='#FF0000'/><m:color color='#0000FF'/>"
    "<m:color color='#F00000'/></m:colorgroup>"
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
  EXPECT_THAT(OnlyPart(Dressed("pid='3' p1='1'")).mesh->colors,
              ElementsAre(kPureBlue, kPureBlue, kPureBlue));
  const Color nearly_red = ColorFromSrgb(Rgba8{240, 0, 0, 255});
  EXPECT_THAT(OnlyPart(Dressed("pid='3' p1='0' p2='2' p3='0'")).mesh->colors,
              ElementsAre(kPureRed, nearly_red, kPureRed));
  const Part part = OnlyPart(Dressed("pid='5' p1='1'"));
  EXPECT_THAT(part.mesh->uvs[0], testing::Each(Vec2f{0.75F, 0}));
  EXPECT_EQ(part.material->Map(MapKind::kBaseColor).sampler.wrap_u, Wrap::kMirror);
}

// The texel at these weights of the corners of a part's first triangle.
Rgba8 TexelAt(const Part& part, Vec3f weights) {
  const Image<Rgba8> image = DecodeImage(part.material->Map(MapKind::kBaseColor).image->bytes.view);
  const Buffer<Vec2f>& uvs = part.mesh->uvs[0];
  const float u = Dot(weights, {uvs[0].x, uvs[1].x, uvs[2].x});
  const float v = Dot(weights, {uvs[0].y, uvs[1].y, uvs[2].y});
  return image.At(static_cast<int>(u * static_cast<float>(image.width)),
                  static_cast<int>(v * static_cast<float>(image.height)));
}

TEST(ThreeMf, GradientsMixInSrgb) {
  for (int blue = 0; blue < 3; ++blue) {
    const Part part = OnlyPart(Dressed(
        fmt::format("pid='3' p1='{:d}' p2='{:d}' p3='{:d}'", blue == 0, blue == 1, blue == 2)));
    EXPECT_EQ(part.mesh->PrimitiveCount(), 1);
    Vec3f weights = {0, 0, 0};
    weights[blue] = 1;
    EXPECT_EQ(TexelAt(part, weights), (Rgba8{0, 0, 255, 255}));
    weights[blue] = weights[(blue + 1) % 3] = 0.5F;
    EXPECT_NEAR(TexelAt(part, weights).r, 128, 5);
    EXPECT_NEAR(TexelAt(part, weights).b, 128, 5);
  }
}

TEST(ThreeMf, LowerLayerShowsThroughATransparentTexture) {
  const Part part = OnlyPart(Dressed("pid='6' p1='0' p2='1' p3='0'"));
  EXPECT_EQ(TexelAt(part, {1, 0, 0}), (Rgba8{0, 255, 0, 255}));
  EXPECT_EQ(TexelAt(part, {0, 1, 0}), (Rgba8{255, 0, 0, 255}));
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
  ExpectPartSurvivesDamage(xml);
}

std::string Relationships(std::string_view target) {
  return fmt::format("<Relationships><Relationship Target='{}' Type='x/3dmodel'/></Relationships>",
                     target);
}

TEST(ThreeMf, TheRootPartMayHaveAnyNameAndPlace) {
  const std::string cube = PartXml(MeshObject("id='1'"));
  for (const FileContents& files : std::vector<FileContents>{
           {{"_rels/.rels", Relationships("/data/main.xml")}, {"data/main.xml", cube}},
           {{"_RELS/.rels", Relationships("main")}, {"main", cube}, {"3D/other.model", "<model/>"}},
           {{"_rels/.rels", Relationships("/a/é.model")}, {"a/%C3%A9.model", cube}},
           {{"_rels/.rels", Relationships("/a/%C3%A9.model")}, {"a/é.model", cube}},
           {{"_rels/.rels", "<broken"}, {"3D/Objects/a.model", "<model/>"}, {"3D/b.model", cube}},
           {{"cube/[Content_Types].xml", ""},
            {"cube/_rels/.rels", Relationships("/3D/a.model")},
            {"cube/3D/a.model", cube}}}) {
    const Model model = ImportText(Zip(files));
    EXPECT_EQ(model.format, "3mf");
    EXPECT_EQ(CountTriangles(model), 12) << files.rbegin()->first;
    EXPECT_THAT(WarningCodes(model), ElementsAre());
  }
  EXPECT_THAT(WarningCodes(ImportText(
                  Zip({{"_rels/.rels", Relationships("/gone")}, {"3D/3dmodel.model", cube}}))),
              ElementsAre("missing_root"));
}

TEST(ThreeMf, APartMayBeInUtf16) {
  std::string wide = "\xFF\xFE";
  for (const char c : PartXml(MeshObject("id='1'"))) wide += {c, '\0'};
  EXPECT_EQ(CountTriangles(ImportText(Package(wide))), 12);
}

TEST(ThreeMf, ATextureIsFoundByItsDecodedName) {
  const Model model = ImportText(Package(
      PartXml(ReplaceAll(kProperties, "t.tga", "é.tga") + MeshObject("id='1' pid='5' pindex='0'")),
      {{"3D/%C3%A9.tga", ImageFile({{0, 255, 0, 255}})}}));
  EXPECT_THAT(WarningCodes(model), ElementsAre());
  EXPECT_TRUE(OnlyPart(model).material->Map(MapKind::kBaseColor).image);
}

TEST(ThreeMf, HarmlessDefectsCostAWarning) {
  struct Case {
    std::string from, to, code, says;
  };
  const std::string xml = PartXml(MeshObject("id='1'"));
  for (const auto& [from, to, code, says] : std::vector<Case>{
           {"<model ", "<model unit='cubit'", "unknown_unit", "cubit"},
           {"<model ", "<model xmlns:v='urn:voxels' requiredextensions='v'",
            "unsupported_extension", "urn:voxels"},
           {"</build>", "<item objectid='7'/></build>", "skipped_part", "Object 7"},
           {"</build>", "<item objectid='1' path='/a.model'/></build>", "skipped_part", "a.model"},
           {"</build>", "<item objectid='1' transform='nan'/></build>", "skipped_part", "nan"},
           {"</resources><build>",
            "<object id='2'><v:levelset/></object></resources><build><item objectid='2'/>",
            "skipped_part", "levelset"},
           {"<item objectid='1'/>", "", "empty_build", "no items"},
           {"</model>", "", "truncated", "XML"},
           {"<resources>", "<resources><colorgroup id='2'><color color='red'/></colorgroup>",
            "bad_color", "red"},
           {"mesh>", "d:displacementmesh>", "unsupported_feature", "displacement"}}) {
    const Model model = ImportText(Package(ReplaceAll(xml, from, to)));
    EXPECT_EQ(CountTriangles(model), 12) << to;
    ASSERT_THAT(WarningCodes(model), ElementsAre(code)) << to;
    EXPECT_THAT(model.warnings.List()[0].message, HasSubstr(says));
  }
  EXPECT_THAT(
      WarningCodes(ImportText(Package(xml, {{"Metadata/model_settings.config", "<config><a"}}))),
      ElementsAre("bad_settings"));
}

TEST(ThreeMf, WhatLosesNothingCostsNoWarning) {
  const std::string xml = PartXml(MeshObject("id='1'"));
  for (const auto& [from, to] : std::vector<std::pair<std::string, std::string>>{
           {"<model ", "<model unit='MM'"},
           {"<model ", "<model xmlns:p='http://a/production/2015/06' requiredextensions='p'"},
           {"<resources>",
            "<metadata name='a>b'/><metadata name='c'>1 < 2<br>R&D</metadata><resources>"}}) {
    const Model model = ImportText(Package(ReplaceAll(xml, from, to)));
    EXPECT_EQ(CountTriangles(model), 12) << to;
    EXPECT_THAT(WarningCodes(model), ElementsAre()) << to;
  }
}

}  // namespace
}  // namespace rasterd
