#include "mesh_helpers.h"

namespace rasterd {
namespace {

using testing::HasSubstr;

const std::string kCorners = "0 0 0\n2 0 0\n2 3 0\n0 3 0\n";
const std::string kWall = "OFF\n4 1 0\n" + kCorners + "4 0 1 2 3\n";

TEST(Off, ReadsTheHeadersThatProgramsWrite) {
  const Model wall = ImportText(kWall);
  EXPECT_EQ(wall.format, "off");
  EXPECT_EQ(WorldBounds(wall).high, (Vec3{2, 3, 0}));
  EXPECT_EQ(AreaOf(*OnlyPart(wall).mesh), 6);
  for (const char* header : {"OFF4 1 0\n", "OFF 4 1\n", "# by hand\n\nOFF\n# counts\n4 1 4 # c\n",
                             "\xEF\xBB\xBFOFF\r\n4 1 0\r\n", "4 1 0\n"}) {
    EXPECT_TRUE(DrawSame(ImportText(header + kCorners + "4 0 1 2 3", {}, "a.off"), wall)) << header;
  }
}

TEST(Off, CutsAConcaveFaceOfManyCorners) {
  // A cross of five squares.
  const Model model = ImportText(
      "OFF\n12 1 0\n1 0 0\n2 0 0\n2 1 0\n3 1 0\n3 2 0\n2 2 0\n2 3 0\n1 3 0\n1 2 0\n0 2 0\n0 1 0\n"
      "1 1 0\n12 0 1 2 3 4 5 6 7 8 9 10 11\n");
  EXPECT_EQ(AreaOf(*OnlyPart(model).mesh), 5);
}

TEST(Off, TakesColoursFromFacesOrVertices) {
  for (const char* faces : {"3 0 1 2 255 0 0\n3 0 2 3 0 0 255 255\n",
                            "3 0 1 2 1.0 0.0 0.0 1.0\n3 0 2 3 0 0 1 # blue\n"}) {
    const Model model = ImportText("OFF\n4 2 0\n" + kCorners + faces);
    const Mesh& mesh = *OnlyPart(model).mesh;
    EXPECT_EQ(mesh.colors[mesh.indices[0]], kPureRed);
    EXPECT_EQ(mesh.colors[mesh.indices[3]], kPureBlue);
  }
  const Model model = ImportText(
      "CNOFF\n3 1 0\n0 0 0 0 0 1 255 0 0 255\n1 0 0 0 0 1 0 0 255 255\n0 1 0 0 0 1 255 0 0 255\n"
      "3 0 1 2 7\n");
  EXPECT_THAT(OnlyPart(model).mesh->colors, testing::ElementsAre(kPureRed, kPureBlue, kPureRed));
}

TEST(Off, AFaceWithoutAColourKeepsThoseOfItsVertices) {
  const Model model = ImportText(
      "COFF\n4 2 0\n0 0 0 255 0 0\n2 0 0 255 0 0\n2 3 0 255 0 0\n0 3 0 255 0 0\n"
      "3 0 1 2 0 0 255\n3 0 2 3\n");
  const Mesh& mesh = *OnlyPart(model).mesh;
  for (size_t i = 0; i < 6; ++i)
    EXPECT_EQ(mesh.colors[mesh.indices[i]], i < 3 ? kPureBlue : kPureRed);
}

TEST(Off, WithoutFacesIsACloud) {
  const Model model = ImportText("OFF\n4 0 0\n" + kCorners);
  EXPECT_EQ(OnlyPart(model).mesh->topology, Topology::kPoints);
  EXPECT_EQ(OnlyPart(model).mesh->PrimitiveCount(), 4);
}

TEST(Off, ErrorsNameTheCauseAndThePlace) {
  const std::map<std::string, std::string> causes = {
      {"OFF\n4 2 0\n" + kCorners + "3 0 1 2\n", "ends after 1 of its 2 faces"},
      {"OFF\n500000000 1 0\n" + kCorners, "ends after 4 of its 500000000 vertices"},
      {"OFF\n4 1 0\n" + kCorners + "3 1 2 4\n", "names vertex 4, but there are 4"},
      {"OFF\n5 1 0\n" + kCorners + "1 x 4\n", "ine 7"},
      {"OFF BINARY\n", "Binary"},
      {"4OFF\n1 0 0\n0 0 0 1\n", "three dimensions"},
      {"OFF\n0 0 0\n", "no triangles"}};
  for (const auto& [text, cause] : causes) EXPECT_THAT(ImportError(text).what(), HasSubstr(cause));
  EXPECT_THAT(WarningCodes(ImportText(kWall + "3 0 1 2\n")), testing::ElementsAre("size_mismatch"));
  ExpectSurvivesDamage(kWall, [](const std::string& text) { return ImportText(text); });
}

}  // namespace
}  // namespace rasterd
