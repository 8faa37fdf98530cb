#include <algorithm>
#include <tuple>

#include "packages.h"
#include "tests/support/errors.h"
#include "tests/support/random.h"

namespace rasterd {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string ItemAt(int id, int x, int y = 0) {
  return fmt::format("<item objectid='{}' transform='1 0 0 0 1 0 0 0 1 {} {} 0'/>", id, x, y);
}

std::string PlateXml(int number, const std::vector<std::pair<int, int>>& instances) {
  std::string xml = fmt::format("<plate><metadata key='plater_id' value='{}'/>", number);
  for (const auto& [object, instance] : instances) {
    xml += fmt::format(
        "<model_instance><metadata key='object_id' value='{}'/>"
        "<metadata key='instance_id' value='{}'/></model_instance>",
        object, instance);
  }
  return xml + "</plate>";
}

// Object 1 stands at 0, 10 and 30, and object 2 at 20.
Model ProjectWith(const std::string& plates) {
  return ImportText(Package(
      PartXml(MeshObject("id='1'") + MeshObject("id='3'") + Group(2, "<component objectid='3'/>"),
              ItemAt(1, 0) + ItemAt(1, 10) + ItemAt(2, 20) + ItemAt(1, 30)),
      {{"Metadata/model_settings.config", "<config>" + plates + "</config>"}}));
}

std::vector<double> PlacesOn(const Model& model, std::optional<uint32_t> plate) {
  std::vector<double> places;
  for (const Item& item : Pose(model, {.plate = plate}).items) {
    places.push_back(item.transform[0][3]);
  }
  return places;
}

TEST(Plates, TheFirstThatHoldsAnythingIsDrawnUnlessOneIsChosen) {
  const Model model = ProjectWith(PlateXml(1, {}) + PlateXml(2, {{1, 1}, {2, 0}}) +
                                  PlateXml(3, {{1, 0}}) + PlateXml(4, {}));
  EXPECT_EQ(model.plate_count, 4);
  EXPECT_EQ(Pose(model).plate, 2);
  EXPECT_THAT(PlacesOn(model, {}), ElementsAre(10, 20));
  EXPECT_THAT(PlacesOn(model, 3), ElementsAre(0));
  EXPECT_THAT(PlacesOn(model, kAllPlates), ElementsAre(0, 10, 20, 30));
  EXPECT_TRUE(OffPlateWarning(model, 2));
  EXPECT_FALSE(OffPlateWarning(model, kAllPlates));
  EXPECT_EQ(ErrorOf([&] { PlacesOn(model, 4); }).code, "empty_plate");
  EXPECT_THAT(ErrorOf([&] { PlacesOn(model, 5); }).what(), HasSubstr("it has 4. Choose 2, 3 or"));
}

TEST(Plates, AModelThatListsNoneIsWholeOnTheFirst) {
  for (const std::string& plates : {std::string(), PlateXml(1, {})}) {
    const Model model = ProjectWith(plates);
    EXPECT_EQ(model.plate_count, 0);
    EXPECT_EQ(PlacesOn(model, {}).size(), 4);
    EXPECT_EQ(PlacesOn(model, 1).size(), 4);
    EXPECT_EQ(ErrorOf([&] { PlacesOn(model, 2); }).code, "unknown_plate");
  }
}

Model PrusaProject(std::string_view version, const std::string& items) {
  return ImportText(Package(
      ReplaceAll(PartXml(MeshObject("id='1'"), items), "<resources>",
                 fmt::format("<metadata name='Application'>PrusaSlicer-{}</metadata><resources>",
                             version)),
      {{"Metadata/Slic3r_PE.config", "; bed_shape = 0x0,250x0,250x210,0x210\n"}}));
}

TEST(Plates, PrusaSlicersBedsAreToldByWhereObjectsStand) {
  // The beds are 97.9 apart.
  const std::string items = ItemAt(1, 100, 100) + ItemAt(1, 350, 100) + ItemAt(1, 590, 310);
  const Model model = PrusaProject("2.9.2", items);
  EXPECT_EQ(model.plate_count, 4);
  EXPECT_THAT(PlacesOn(model, {}), ElementsAre(100));
  EXPECT_THAT(PlacesOn(model, 2), ElementsAre(350));
  EXPECT_THAT(PlacesOn(model, 4), ElementsAre(590));
  EXPECT_EQ(PrusaProject("2.8.1", items).plate_count, 0);
  EXPECT_EQ(PrusaProject("2.9.2", ItemAt(1, 100, 100) + ItemAt(1, 300, 100)).plate_count, 0);
}

// Filament 1 is red, 2 is blue, and any other N has N as its green.
Model Painted(const std::vector<Triangle>& triangles, std::vector<std::string> codes,
              std::string_view attribute = "paint_color") {
  for (std::string& code : codes) code = fmt::format("{}='{}'", attribute, code);
  std::string colors = R"({"filament_colour": ["#FF0000", "#0000FF")";
  for (int i = 3; i <= 40; ++i) colors += fmt::format(R"(, "#00{:02x}00")", i);
  return ImportText(Package(PartXml(MeshObject("id='1'", triangles, codes)),
                            {{"Metadata/project_settings.config", colors + "]}"}}));
}

constexpr Triangle kCorner = {{{0, 0, 0}, {12, 0, 0}, {0, 12, 0}}};

TEST(Paint, SplitsAreThoseOfTheSlicers) {
  // Each code paints one piece, whose centre is given.
  for (const auto& [code, x, y] :
       std::vector<std::tuple<std::string, double, double>>{{"801", 6, 2},
                                                            {"081", 2, 6},
                                                            {"805", 4, 6},
                                                            {"809", 2, 4},
                                                            {"8002", 2, 2},
                                                            {"0802", 6, 2},
                                                            {"0082", 4, 6},
                                                            {"0086", 2, 4},
                                                            {"80003", 2, 2},
                                                            {"08003", 8, 2},
                                                            {"00803", 2, 8},
                                                            {"00083", 4, 4},
                                                            {"08011", 2, 8},
                                                            {"0008013", 5, 4}}) {
    Vec3 moment = {0, 0, 0};
    double weight = 0;
    ForEachTriangle(Painted({kCorner}, {code}), [&](const Item& item, Vec3 a, Vec3 b, Vec3 c) {
      if (item.material->base_color != kPureBlue) return;
      weight += Cross(b - a, c - a).z;
      moment += (a + b + c) * (Cross(b - a, c - a).z / 3);
    });
    EXPECT_EQ(moment / weight, (Vec3{x, y, 0})) << code;
  }
}

TEST(Paint, EachSlicerCountsHighFilamentsItsOwnWay) {
  const auto green = [](const std::string& code, std::string_view attribute) {
    const Color color = BaseColors(Painted({kCorner, kCorner}, {code}, attribute))[0];
    return ToSrgb8({color.r, color.g, color.b}).g;
  };
  EXPECT_EQ(green("DC", "paint_color"), 16);
  EXPECT_EQ(green("EC", "paint_color"), 17);
  EXPECT_EQ(green("2FC", "paint_color"), 20);
  EXPECT_EQ(green("DC", "slic3rpe:mmu_segmentation"), 16);
  EXPECT_EQ(green("12EC", "slic3rpe:mmu_segmentation"), 35);
}

std::string RandomPaint(Random& random, int depth) {
  const int sides = depth == 0 ? 0 : random.Below(4);
  if (sides == 0) return fmt::format("{:X}", 4 * random.Below(3));
  std::string code;
  for (int i = 0; i <= sides; ++i) code += RandomPaint(random, depth - 1);
  return code + fmt::format("{:X}", sides + (sides == 3 ? 0 : 4 * random.Below(3)));
}

std::vector<std::string> RandomPaints(size_t count) {
  Random random(5);
  std::vector<std::string> codes(count);
  std::ranges::generate(codes, [&] { return RandomPaint(random, 5); });
  return codes;
}

TEST(Paint, LeavesNoCracks) {
  const Model model = Painted(CubeTriangles(), RandomPaints(12));
  EXPECT_GT(CountTriangles(model), 300);
  EXPECT_THAT(WarningCodes(model), ElementsAre());
  EXPECT_NEAR(SurfaceArea(model), 6, 1e-9);
  std::map<std::array<double, 6>, int> edges;
  ForEachTriangle(model, [&](const Item& /*item*/, Vec3 a, Vec3 b, Vec3 c) {
    for (const auto& [from, to] : {std::pair(a, b), std::pair(b, c), std::pair(c, a)}) {
      ++edges[{from.x, from.y, from.z, to.x, to.y, to.z}];
      --edges[{to.x, to.y, to.z, from.x, from.y, from.z}];
    }
  });
  EXPECT_THAT(edges, testing::Each(testing::Pair(testing::_, 0)));
}

TEST(Paint, KeepsTheShadingOfTheWholeTriangles) {
  // A roof bent by 35 degrees has a sharp ridge, which small triangles would smooth.
  const std::vector<Triangle> roof = {{{{0, 0, 0}, {0, 10, 0}, {-10, 5, 0}}},
                                      {{{0, 10, 0}, {0, 0, 0}, {10, 5, -7}}}};
  std::string code = "8";
  for (int depth = 0; depth < 7; ++depth) code = code + code + "04" + "3";
  const Model model = Painted(roof, {code, code});
  for (const Part& part : AllParts(model)) {
    for (const Vec3f normal : part.mesh->normals) {
      EXPECT_TRUE(normal.z > 0.99999F || std::abs(normal.x / normal.z - 0.7F) < 1e-5F);
    }
    EXPECT_FALSE(part.mesh->normals.empty());
  }
}

TEST(Paint, DamageCostsAWarning) {
  for (const std::string& code : {std::string("83"), std::string("8x3"), std::string(999, '1')}) {
    const Model model = Painted({kCorner, kCorner}, {code, "8"});
    EXPECT_THAT(WarningCodes(model), ElementsAre("bad_paint")) << code;
    EXPECT_NEAR(SurfaceArea(model), 144, 1e-3);
  }
}

TEST(Paint, ShowsWithoutTheFilamentsColours) {
  const Model model =
      ImportText(Package(PartXml(MeshObject("id='1'", {kCorner}, {"paint_color='801'"}))));
  EXPECT_THAT(WarningCodes(model), ElementsAre("missing_colors"));
  EXPECT_EQ(BaseColors(model).size(), 2);
}

}  // namespace
}  // namespace rasterd
