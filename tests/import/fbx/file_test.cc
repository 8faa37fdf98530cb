#include "scenes.h"

namespace rasterd {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string Element(std::string_view name, std::string_view mapping, const std::string& lists,
                    bool indexed = false) {
  return "LayerElement" + std::string(name) + ": 0 {\nMappingInformationType: \"" +
         std::string(mapping) + "\"\nReferenceInformationType: \"" +
         (indexed ? "IndexToDirect" : "Direct") + "\"\n" + lists + "}\n";
}

// A concave quad and a triangle beside it.
FbxScene TwoPolygons(const std::string& more, std::string_view corners = "0,1,2,-4,1,4,-3") {
  FbxScene scene;
  scene.Link(scene.Add("Geometry", "Mesh",
                       FbxArray("Vertices", "0,0,0,1,0.5,0,2,0,0,1,2,0,1,-1,0") +
                           FbxArray("PolygonVertexIndex", corners) + more),
             scene.Node());
  return scene;
}

constexpr const char* kVersion6 = R"(; FBX 6.1.0 project file
FBXHeaderExtension:  { FBXVersion: 6100 }
Objects:  {
  Model: "Model::box", "Mesh" {
    Properties60:  {
      Property: "Lcl Translation", "Lcl Translation", "A+",10,0,0
      Property: "Smile", "Number", "AN",50
    }
    Shading: Y
    Vertices: 1,0,0,0,1
      ,0,0,0,1
    PolygonVertexIndex: 0,1,-3,0,2,-2
    LayerElementTexture: 0 { MappingInformationType: "ByPolygon" TextureId: -1,0 }
    Shape: "Smile" { Indexes: 0 Vertices: 0,0,4 }
  }
  Material: "Material::red", "" { Properties60: { Property: "Diffuse", "Vector3D", "",1,0,0 } }
  Texture: "Texture::wood", "" { FileName: "C:\art\wood.png" }
  GlobalSettings:  { Properties60:  { Property: "UpAxis", "int", "",2 } }
}
Connections:  {
  Connect: "OO", "Model::box", "Model::Scene"
  Connect: "OO", "Material::red", "Model::box"
  Connect: "OO", "Texture::wood", "Model::box"
}
Takes:  {
  Take: "slide" {
    Model: "Model::box" {
      Channel: "Transform" { Channel: "T" {
        Channel: "X" { KeyVer: 4005 Key: 0,0,U,s,8,0,n,46186158000,4,L,92372316000,6,C,s }
        Channel: "Y" { Default: 7 }
      } }
      Channel: "Smile" { Key: 0,0,C,s,92372316000,100,C,s }
    }
  }
}
)";

TEST(FbxFile, KeepsItsAxesAndUnitAndCutsConcavePolygons) {
  FbxScene scene = TwoPolygons("");
  scene.header = "GlobalSettings: {\n" +
                 FbxProperties(FbxProperty("UpAxis", "2") + FbxProperty("UpAxisSign", "-1") +
                               FbxProperty("UnitScaleFactor", "2.54")) +
                 "}\n";
  const Model model = scene.Import();
  EXPECT_EQ(model.format, "fbx");
  EXPECT_EQ(model.up, (Vec3{0, 0, -1}));
  EXPECT_EQ(model.unit, "inch");
  EXPECT_DOUBLE_EQ(AreaOf(*OnlyPart(model).mesh), 1.5 + 0.75);
  EXPECT_THAT(WarningCodes(model), IsEmpty());
}

TEST(FbxFile, Version6HasItsGeometryShapesAndTakesInPlace) {
  for (const std::string& file : {std::string(kVersion6), BinaryFbx(kVersion6, 6100)}) {
    const Model model = ImportText(file, {{"wood.png", "planks"}});
    EXPECT_EQ(model.up, (Vec3{0, 0, 1}));
    const std::vector<Part> parts = AllParts(model);
    ASSERT_EQ(parts.size(), 2);
    EXPECT_EQ(parts[0].material->base_color, kPureRed);
    EXPECT_EQ(parts[1].material->Map(MapKind::kBaseColor).image->name, "wood.png");
    EXPECT_THAT(PosedCorners(model)[0], IsAt(11, 0, 2));
    // Halfway along a Hermite curve: the mean, and an eighth of the slopes' difference.
    EXPECT_THAT(PosedCorners(model, {0.5, "slide"})[0], IsAt(1 + 2 + 1, 7, 0));
    EXPECT_THAT(PosedCorners(model, {1.5})[0], IsAt(1 + 5, 7, 0));
    EXPECT_THAT(PosedCorners(model, {2})[0], IsAt(1 + 6, 7, 4));
  }
}

TEST(FbxFile, ValuesReachCornersByEachMapping) {
  const auto us = [](std::string_view mapping, const std::string& lists, bool indexed) {
    const Model model = TwoPolygons(Element("UV", mapping, lists, indexed)).Import();
    const Mesh& mesh = *OnlyPart(model).mesh;
    // Of the last triangle.
    std::vector<float> values;
    for (size_t i = 6; i < 9; ++i) values.push_back(mesh.uvs[0].at(mesh.indices[i]).x);
    return values;
  };
  const std::string uvs = FbxArray("UV", "0,0,1,0,2,0,3,0,4,0,5,0,6,0");
  EXPECT_THAT(us("ByPolygonVertex", uvs, false), ElementsAre(4, 5, 6));
  EXPECT_THAT(us("ByVertice", uvs, false), ElementsAre(1, 4, 2));
  EXPECT_THAT(us("ByPolygon", uvs, false), ElementsAre(1, 1, 1));
  EXPECT_THAT(us("AllSame", uvs + FbxArray("UVIndex", "3"), true), ElementsAre(3, 3, 3));
  EXPECT_THAT(us("ByPolygonVertex", uvs + FbxArray("UVIndex", "0,0,0,0,6,-1,2"), true),
              ElementsAre(6, 0, 2));
}

TEST(FbxFile, CornersWithEqualValuesShareAVertex) {
  const std::string normals = FbxArray("Normals", "0,0,1,0,0,1,0,0,1,0,0,1,0,0,1,0,0,1,0,0.1,1");
  const Model model = TwoPolygons(Element("Normal", "ByPolygonVertex", normals)).Import();
  EXPECT_EQ(OnlyPart(model).mesh->positions.size(), 6);
}

TEST(FbxFile, ALongListIsReadInPieces) {
  std::string points = "0,0,0";
  std::string corners = "0,0,-1";
  for (int i = 1; i <= 30'000; ++i) {
    points += ",\r\n" + std::to_string(i) + ".5,1e0," + std::to_string(i % 7);
    corners += ",0," + std::to_string(i - 1) + "," + std::to_string(~i);
  }
  FbxScene scene;
  scene.Link(scene.Add("Geometry", "Mesh",
                       FbxArray("Vertices", points) + FbxArray("PolygonVertexIndex", corners)),
             scene.Node());
  const std::vector<Vec3> posed = PosedCorners(scene.Import());
  ASSERT_EQ(posed.size(), 3 * 30'001);
  for (int i = 1; i <= 30'000; ++i) ASSERT_THAT(posed[3 * i + 2], IsAt(i + 0.5, 1, i % 7));
}

TEST(FbxFile, FarAwayPointsKeepTheirDetail) {
  FbxScene scene;
  scene.Link(scene.Add("Geometry", "Mesh",
                       FbxArray("Vertices", "5400000.01,0,0,5400000.02,1,0,5400000,0,1") +
                           FbxArray("PolygonVertexIndex", "0,1,-3")),
             scene.Node());
  EXPECT_THAT(PosedCorners(scene.Import())[1], IsAt(5400000.02, 1, 0));
}

TEST(FbxFile, TextMayBeSavedInAnyUsualWay) {
  const std::string text = TwoPolygons("").Text();
  const Model clean = ImportText(text);
  for (const std::string& variant :
       {"\xEF\xBB\xBF" + text, ReplaceAll(text, "\n", "\r\n"), ReplaceAll(text, "\n", "\r"),
        ReplaceAll(text, ",", " , "), ReplaceAll(text, "{\n", "{ ; a comment: \"{\n"),
        ReplaceAll(text, "-1,0\n", "-1,0,\n")}) {
    EXPECT_TRUE(DrawSame(clean, ImportText(variant)));
  }
}

TEST(FbxFile, HarmlessDefectsCostAWarning) {
  EXPECT_THAT(WarningCodes(TwoPolygons("", "0,1,2,-4,1,9,-3").Import()),
              ElementsAre("skipped_faces"));
  EXPECT_THAT(WarningCodes(TwoPolygons("", "0,-2,1,4,-3").Import()), ElementsAre("skipped_faces"));
  EXPECT_EQ(CountTriangles(TwoPolygons("", "0,1,2,3").Import()), 2);
  const std::string normals = FbxArray("Normals", "-1.#IND,1.#QNAN,-nan(ind)");
  EXPECT_EQ(CountTriangles(ImportText(TwoPolygons(Element("Normal", "AllSame", normals)).Text())),
            3);
  FbxScene scene = TwoPolygons("");
  scene.Link(scene.Add("Geometry", "NurbsSurface", ""), scene.Node("", 0, "hull"));
  EXPECT_THAT(scene.Import().warnings.List().at(0).message, HasSubstr("\"hull\""));
}

TEST(FbxFile, ErrorsNameTheCauseAndThePlace) {
  const std::string text = TwoPolygons("").Text();
  const auto error = [](const std::string& file) { return std::string(ImportError(file).what()); };
  EXPECT_THAT(error(ReplaceAll(text, "0.5", "half")),
              HasSubstr("Line 11: The record \"Vertices\""));
  EXPECT_THAT(error(text.substr(0, text.find("0.5"))), HasSubstr("The file ends before"));
  EXPECT_THAT(error(text.substr(0, text.find("Connections"))), HasSubstr("cut short"));
  EXPECT_THAT(error(ReplaceAll(text, "7400", "5800")), HasSubstr("version 5800"));
  EXPECT_THAT(error(BinaryFbx(text, 7500).substr(0, 300)), HasSubstr("ends at byte 300"));
  FbxScene cycle = TwoPolygons("");
  const int first = cycle.Add("Model", "Null", "");
  cycle.Link(first, cycle.Node("", first));
  EXPECT_THAT(error(cycle.Text()), HasSubstr("cycle"));
}

TEST(FbxFile, SurvivesDamage) {
  const std::string text =
      TwoPolygons(Element("UV", "ByVertice", FbxArray("UV", "0,0,1,1"))).Text();
  for (const std::string& file : {text, BinaryFbx(text, 7400), BinaryFbx(text, 7500),
                                  std::string(kVersion6), BinaryFbx(kVersion6, 6100)}) {
    ExpectSurvivesDamage(file, [](const std::string& damaged) { return ImportText(damaged); });
  }
}

}  // namespace
}  // namespace rasterd
