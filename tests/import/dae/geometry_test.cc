#include <algorithm>
#include <numeric>

#include "core/mesh/holes.h"
#include "core/mesh/triangulate.h"
#include "dae_text.h"
#include "tests/support/random.h"

namespace rasterd::dae_text {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Dae, KeepsItsAxesAndUnits) {
  const Model model = ImportText(
      File(R"(<asset><unit meter="0,001"/><up_axis> Z_UP </up_axis></asset>)" + Geometry()));
  EXPECT_EQ(model.format, "dae");
  EXPECT_EQ(model.up, (Vec3{0, 0, 1}));
  EXPECT_EQ(model.unit, "millimeter");
  EXPECT_EQ(WorldBounds(model).high, (Vec3{1, 1, 0}));
  EXPECT_THAT(WarningCodes(model), ElementsAre());
}

TEST(Dae, EveryKindOfFaceGivesTheSameSquare) {
  for (const auto& [kind, lists] : FileContents{{"triangles", "<p>0 1 2</p><p>0 2 3</p>"},
                                                {"polylist", "<vcount>4</vcount><p>0 1 2 3</p>"},
                                                {"polygons", "<p>0 1 2</p><p>0 2 3</p>"},
                                                {"tristrips", "<p>0 1 3 2</p>"},
                                                {"trifans", "<p>0 1 2 3</p>"}}) {
    const Model model = ImportText(File(Geometry(Primitive(kind, lists))));
    EXPECT_EQ(AreaOf(*OnlyPart(model).mesh), 1) << kind;
    EXPECT_THAT(OnlyPart(model).mesh->normals, testing::Each(Vec3f{0, 0, 1})) << kind;
  }
}

TEST(Dae, LinesAndTheirStripsAreDrawn) {
  const Model model = ImportText(
      File(Geometry(Primitive("lines", "<p>0 2</p>") + Primitive("linestrips", "<p>0 1 2 3</p>"))));
  EXPECT_EQ(OnlyPart(model).mesh->topology, Topology::kLines);
  EXPECT_EQ(OnlyPart(model).mesh->PrimitiveCount(), 4);
}

TEST(Dae, AHoleIsOpenWhicheverWayItIsWound) {
  for (const std::string hole : {"4 5 6 7", "7 6 5 4"}) {
    const Model model = ImportText(
        File(Geometry(Primitive("polygons", "<ph><p>0 1 2 3</p><h>" + hole + "</h></ph>"),
                      "0 0 0  0 4 0  0 4 4  0 0 4  0 1 1  0 3 1  0 3 3  0 1 3")));
    EXPECT_EQ(AreaOf(*OnlyPart(model).mesh), 12);
  }
}

// Windows in rows share their heights, and their bridges share corners.
TEST(Holes, ManyInLineLeaveExactlyTheRest) {
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    Mesh mesh = {.positions = {{0, 0, 0}, {26, 0, 0}, {25, 12, 0}, {26, 25, 0}, {0, 25, 0}}};
    std::vector<uint32_t> sizes = {5};
    double area = 26 * 25 - 12.5;
    for (int cell = 0; cell < 36; ++cell) {
      if (random.Below(3) == 0) continue;
      const int row = cell / 6;
      const auto x = static_cast<float>(1 + cell % 6 * 4 + random.Below(2));
      const auto y = static_cast<float>(1 + row * 4 + random.Below(2));
      std::vector<Vec3f> hole = {{x, y, 0}, {x + 2, y, 0}, {x + 2, y + 2, 0}, {x, y + 2, 0}};
      if (random.Below(2) == 0) hole.erase(hole.begin() + random.Below(4));
      area -= hole.size() == 4 ? 4 : 2;
      mesh.positions.insert(mesh.positions.end(), hole.begin(), hole.end());
      sizes.push_back(hole.size());
    }
    Buffer<Vec3f> outline;
    for (const uint32_t i : BridgeHoles(mesh.positions, sizes))
      outline.push_back(mesh.positions[i]);
    mesh.positions = outline;
    mesh.indices.resize(3 * (outline.size() - 2));
    TriangulatePolygon(outline, mesh.indices);
    ASSERT_EQ(AreaOf(mesh), area) << trial;
  }
}

TEST(Dae, AccessorsSkipByOffsetStrideAndUnnamedParams) {
  const std::string source = R"(<source id="q"><float_array id="b">9 9  0 9 0 0 9  2 9 0 0 9
0 9 3 0 9  9 9 9 9 9</float_array><technique_common><accessor source="#b" offset="2" count="3"
stride="5"><param name="X"/><param/><param name="Y"/><param name="Z"/></accessor></technique_common>
</source><triangles>)" + Input("POSITION", "q") +
                             "<p>0 1 2</p></triangles>";
  EXPECT_EQ(WorldBounds(ImportText(File(Geometry(source)))).high, (Vec3{2, 3, 0}));
}

TEST(Dae, InputsOfVerticesShareTheirIndex) {
  const std::string file = File(Geometry(Source("c", "1 0 0  1 0 0  0 0 1  0 0 1", 3) +
                                         Primitive("triangles", "<p>3 0 1</p>")));
  const Model model =
      ImportText(ReplaceAll(file, "</vertices>", Input("COLOR", "c") + "</vertices>"));
  EXPECT_THAT(OnlyPart(model).mesh->colors, ElementsAre(kPureBlue, kPureRed, kPureRed));
}

TEST(Dae, SpellingsOfOneFileDrawTheSame) {
  const std::string file =
      File(Geometry(Primitive("triangles", "<p>0 1 2</p>"), "0 0 0 1.5 0 0 0 1 0"));
  const std::string blanks(300, ' ');
  const std::string prefixed = ReplaceAll(ReplaceAll(file, "<", "<c:"), "<c:/", "</c:");
  std::string utf16 = "\xFF\xFE";
  for (const char c : file) utf16 += {c, '\0'};
  for (const std::string& other :
       {ReplaceAll(prefixed, "<c:?", "<?"), utf16, ReplaceAll(file, "1.5", "1,5"),
        ReplaceAll(file, "0 1 2", "0&#10;1 2" + blanks),
        ReplaceAll(file, "0 1 2", "0 1" + blanks + "<!-- a -->2"),
        ReplaceAll(file, "0 1 2", "\r\n+0\t1 <!-- a --> 2.0"), ReplaceAll(file, "#", ""),
        ReplaceAll(ReplaceAll(file, "\"g\"", "\"a g\""), "#g", "#a%20g"),
        ReplaceAll(ReplaceAll(file, "\"g\"", "\"a g\""), "#g", "a.dae#a g"),
        ReplaceAll(ReplaceAll(ReplaceAll(file, "\"g\"", "\"\xE9\""), "#g", "#%C3%A9"), "?>",
                   " encoding=\"ISO-8859-1\"?>")}) {
    EXPECT_TRUE(DrawSame(ImportText(other, {}, "a.dae"), ImportText(file))) << other;
  }
}

TEST(Dae, LongListsAreReadWhole) {
  std::string points;
  std::string indices;
  constexpr int kColumns = 30'000;
  for (int i = 0; i <= kColumns; ++i) {
    points += fmt::format("{0} 0 0\n{0} 1.0 0  ", i);
    indices += fmt::format("{} {} ", 2 * i, 2 * i + 1);
  }
  const Model model =
      ImportText(File(Geometry(Primitive("tristrips", "<p>" + indices + "</p>"), points)));
  EXPECT_EQ(AreaOf(*OnlyPart(model).mesh), kColumns);
}

TEST(Dae, MapCoordinatesKeepTheirDetail) {
  const Model model = ImportText(File(Geometry(Primitive("triangles", "<p>0 1 2</p>"),
                                               "5400000.1 0 0  5400000.2 0 0  5400000.1 1 0")));
  EXPECT_THAT(WorldBounds(model).high, IsNear(5400000.2, 1, 0));
}

TEST(Dae, HarmlessDefectsAreNamed) {
  const auto codes = [](const std::string& content) {
    const Model model = ImportText(File(Geometry(content)));
    EXPECT_EQ(CountTriangles(model), 1);
    return WarningCodes(model);
  };
  EXPECT_THAT(codes(Primitive("triangles", "<p>0 1 2 0</p>")), ElementsAre("truncated"));
  EXPECT_THAT(codes(Primitive("polylist", "<vcount>3 4</vcount><p>0 1 2 0</p>")),
              ElementsAre("truncated"));
  EXPECT_THAT(codes(Primitive("polygons", "<p>0 1 2</p><p>0 1</p>")), ElementsAre("skipped_faces"));
  EXPECT_THAT(codes(Primitive("triangles", Input("NORMAL", "none") + "<p>0 1 2</p>")),
              ElementsAre("bad_attribute"));
  EXPECT_THAT(WarningCodes(ImportText("<COLLADA>" + Geometry() + "</COLLADA>")),
              ElementsAre("no_scene"));
  EXPECT_THAT(ImportError(File("", R"(<instance_geometry url="b.dae#g"/>)")).what(),
              HasSubstr("\"b.dae#g\" lies in another file"));
}

TEST(Dae, ErrorsNameTheirPlace) {
  const std::string long_list = kSquare + std::string(300, '\n');
  EXPECT_THAT(ImportError(File(Geometry(Primitive("lines", "<p>0 -1</p>"), long_list))).what(),
              HasSubstr("Line 305: <lines> of \"g\" uses a negative"));
  EXPECT_THAT(ImportError(File(Geometry(Primitive("triangles", "<p>0 1 4</p>")))).what(),
              HasSubstr("Line 5: <triangles> of \"g\" uses position 4, but its mesh has 4"));
  EXPECT_THAT(ImportError(File(Geometry("", "0 0 x1"))).what(),
              HasSubstr("Line 2: <float_array> \"p-array\" holds \"x1\""));
}

}  // namespace
}  // namespace rasterd::dae_text
