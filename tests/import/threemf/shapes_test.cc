#include <numbers>

#include "core/import/threemf/ledges.h"
#include "packages.h"
#include "tests/support/limits.h"
#include "tests/support/random.h"

namespace rasterd {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr double kPi = std::numbers::pi;
constexpr const char* kRedAndBlue =
    "<basematerials id='9'><base displaycolor='#FF0000'/><base displaycolor='#0000FF'/>"
    "</basematerials>";

// Its vertices lie on the Z axis at 0, 10 and 20.
std::string LatticeXml(std::string_view attributes, std::string_view beams,
                       std::string_view balls = "", const std::string& others = "") {
  return PartXml(
      others +
      fmt::format("<object id='1'><mesh><vertices><vertex x='0' y='0' z='0'/><vertex x='0' "
                  "y='0' z='10'/><vertex x='0' y='0' z='20'/></vertices><b:beamlattice {}>"
                  "<b:beams>{}</b:beams><b2:balls>{}</b2:balls></b:beamlattice></mesh>"
                  "</object>",
                  attributes, beams, balls));
}

template <class... Texts>
Model Lattice(const Texts&... texts) {
  return ImportText(Package(LatticeXml(texts...)));
}

constexpr const char* kBeam = "<b:beam v1='0' v2='1'/>";

TEST(Lattice, BeamsAreSolidWithTheirRadiiAndCaps) {
  const Model round = Lattice("radius='2'", kBeam);
  ExpectBounds(round, {-2, -2, -2}, {2, 2, 12});
  EXPECT_THAT(WarningCodes(round), ElementsAre());

  const Model cone = Lattice("radius='9' cap='butt'", "<b:beam v1='0' v2='1' r1='3' r2='1'/>");
  ExpectBounds(cone, {-3, -3, 0}, {3, 3, 10});
  EXPECT_NEAR(VolumeOf(cone), kPi * 10 * 13 / 3, 1);

  const Model mixed = Lattice("radius='9'", "<b:beam v1='0' v2='1' r1='1' cap1='butt'/>");
  ExpectBounds(mixed, {-1, -1, 0}, {1, 1, 11});
}

TEST(Lattice, AHemisphereIsHalfABall) {
  const Model model = Lattice("cap='hemisphere'", "<b:beam v1='0' v2='1' r1='12' r2='0'/>");
  ExpectBounds(model, {-12, -12, -12}, {12, 12, 10});
  EXPECT_NEAR(VolumeOf(model) / (kPi * 144 * (10 + 24) / 3), 1, 0.01);
}

TEST(Lattice, BallsFollowTheirMode) {
  const auto with = [](const std::string& mode) {
    return Lattice("radius='1' cap='butt' b2:ballradius='3' b2:ballmode='" + mode + "'", kBeam,
                   "<b2:ball vindex='0' r='2'/>");
  };
  ExpectBounds(with("none"), {-1, -1, 0}, {1, 1, 10});
  ExpectBounds(with("mixed"), {-2, -2, -2}, {2, 2, 10});
  ExpectBounds(with("all"), {-3, -3, -2}, {3, 3, 13});
}

TEST(Lattice, ShortBeamsAreIgnoredAndBadOnesNamed) {
  const Model model = Lattice("radius='1' cap='butt' minlength='15'",
                              "<b:beam v1='0' v2='1' r1='5'/><b:beam v1='0' v2='2'/>"
                              "<b:beam v1='0' v2='3'/><b:beam v1='2' v2='0' r1='-1'/>");
  ExpectBounds(model, {-1, -1, 0}, {1, 1, 20});
  ASSERT_THAT(WarningCodes(model), ElementsAre("skipped_beams"));
  EXPECT_THAT(model.warnings.List()[0].message, HasSubstr("2 beams"));
}

TEST(Lattice, BeamsOverrideTheirLatticesMaterial) {
  const Model model =
      Lattice("radius='1' cap='butt' pid='9' pindex='1'",
              std::string(kBeam) + "<b:beam v1='1' v2='2' p1='0'/>", "", kRedAndBlue);
  EXPECT_THAT(BaseColors(model), ElementsAre(kPureBlue, kPureRed));
}

TEST(Lattice, ClippingCutsAndClosesTheBeams) {
  const auto clipped = [](const std::string& mode, Vec3f low) {
    return Lattice("radius='1' cap='butt' clippingmesh='2' " + mode, kBeam, "",
                   MeshObject("id='2'", BoxTriangles(low, {5, 5, 4})));
  };
  const double whole = VolumeOf(clipped("", {0, -5, -5}));
  const Model inside = clipped("clippingmode='inside'", {0, -5, -5});
  ExpectBounds(inside, {0, -1, 0}, {1, 1, 4});
  EXPECT_NEAR(VolumeOf(inside), 0.2 * whole, 1e-3);
  EXPECT_NEAR(VolumeOf(clipped("clipping='outside'", {0, -5, -5})), 0.8 * whole, 1e-3);
  // The beam's end lies in a face of the box.
  EXPECT_NEAR(VolumeOf(clipped("clippingmode='inside'", {-5, -5, 0})), 0.4 * whole, 1e-3);
  ExpectBounds(clipped("clippingmode='outside'", {-5, -5, 0}), {-1, -1, 4}, {1, 1, 10});
  EXPECT_THAT(WarningCodes(Lattice("radius='1' clippingmode='inside' clippingmesh='7'", kBeam)),
              ElementsAre("skipped_clipping"));
}

TEST(Lattice, ALongListOfBeamsIsWhole) {
  const std::string attributes = "radius='0.01' cap='butt'";
  const std::string beams = ReplaceAll(std::string(20'000, 'x'), "x", kBeam);
  const Model model = Lattice(attributes, beams + "<b:beam v1='1' v2='2' r1='2'/>");
  EXPECT_NEAR(VolumeOf(model), 20'000 * VolumeOf(Lattice(attributes, kBeam)) + kPi * 40, 1);
}

TEST(Lattice, ManyBeamsHaveFewSides) {
  std::string items;
  for (int i = 0; i < 1000; ++i) items += "<item objectid='1'/>";
  const std::string xml = LatticeXml("radius='1'", ReplaceAll(std::string(1000, 'x'), "x", kBeam));
  const size_t triangles =
      CountTriangles(ImportText(Package(ReplaceAll(xml, "<item objectid='1'/>", items))));
  EXPECT_GE(triangles, 6'000'000);
  EXPECT_LT(triangles, 7'000'000);
  ExpectStops(4, [&] { ImportText(Package(xml)); });
}

// A rectangle is {left, bottom, right, top}; swapping two of those makes it a hole.
std::string SliceXml(double top, const std::vector<std::array<int, 4>>& rectangles,
                     std::string_view look = "") {
  std::string vertices;
  std::string polygons;
  int first = 0;
  for (const auto& [x0, y0, x1, y1] : rectangles) {
    for (const auto& [x, y] : {std::pair(x0, y0), {x1, y0}, {x1, y1}, {x0, y1}}) {
      vertices += fmt::format("<s:vertex x='{}' y='{}'/>", x, y);
    }
    polygons += fmt::format("<s:polygon startv='{}'>", first);
    for (const int i : {1, 2, 3, 0})
      polygons += fmt::format("<s:segment v2='{}' {}/>", first + i, look);
    polygons += "</s:polygon>";
    first += 4;
  }
  return fmt::format("<s:slice ztop='{}'><s:vertices>{}</s:vertices>{}</s:slice>", top, vertices,
                     polygons);
}

std::string StackXml(int id, const std::string& slices, double bottom = 0) {
  return fmt::format("<s:slicestack id='{}' zbottom='{}'>{}</s:slicestack>", id, bottom, slices);
}

Model Sliced(const std::string& resources, const std::string& attributes = "",
             const std::vector<Triangle>& mesh = CubeTriangles(), const FileContents& others = {}) {
  return ImportText(Package(
      PartXml(resources + MeshObject("id='1' s:slicestackid='5' " + attributes, mesh)), others));
}

TEST(Slices, AreDrawnAsASolidWithItsHolesAndGaps) {
  const Model model =
      Sliced(StackXml(5,
                      SliceXml(2, {{0, 0, 10, 10}, {7, 3, 3, 7}}) + SliceXml(3, {{0, 0, 2, 10}}) +
                          "<s:slice ztop='5'/>" + SliceXml(6, {{4, 4, 0, 6}}),
                      1));
  ExpectBounds(model, {0, 0, 1}, {10, 10, 6});
  EXPECT_NEAR(VolumeOf(model), 84 + 20 + 8, 1e-6);
  EXPECT_NEAR(SurfaceArea(model), 2 * 84 + 56 + 24 + 28, 1e-6);
  EXPECT_THAT(WarningCodes(model), ElementsAre());
}

TEST(Slices, ReferencesReachOtherParts) {
  const std::string stack = StackXml(5,
                                     "<s:sliceref slicestackid='1' slicepath='/2D/a.model'/>"
                                     "<s:sliceref slicestackid='2' slicepath='/2D/a.model'/>");
  const std::string other = PartXml(
      StackXml(1, SliceXml(1, {{0, 0, 2, 2}})) + StackXml(2, SliceXml(3, {{0, 0, 1, 1}}), 2), "",
      "unit='centimeter'");
  EXPECT_NEAR(VolumeOf(Sliced(stack, "", {}, {{"2D/a.model", other}})), 6000, 1e-6);
  const Model without = Sliced(stack);
  EXPECT_EQ(CountTriangles(without), 12);
  EXPECT_THAT(WarningCodes(without), ElementsAre("skipped_slices"));
}

TEST(Slices, YieldToTheMeshThatTheyWereMadeFrom) {
  std::vector<Triangle> tower = CubeTriangles();
  for (const Triangle& triangle : CubeTriangles({0, 0, 1})) tower.push_back(triangle);
  const std::string stack = StackXml(5, SliceXml(2.1, {{0, 0, 1, 1}}));
  EXPECT_EQ(WorldBounds(Sliced(stack, "", tower)).high.z, 2);
  EXPECT_GT(WorldBounds(Sliced(stack, "s:meshresolution='lowres'", tower)).high.z, 2);
  EXPECT_EQ(WorldBounds(Sliced(StackXml(5, SliceXml(1, {{0, 0, 1, 1}})), "", tower)).high.z, 1);
}

TEST(Slices, SupportsAreNotFilledAndSegmentsHaveMaterials) {
  const std::string stack =
      kRedAndBlue + StackXml(5, SliceXml(1, {{0, 0, 2, 2}}, "pid='9' p1='1'"));
  EXPECT_EQ(SurfaceArea(Sliced(stack), kPureBlue), 16);
  EXPECT_EQ(SurfaceArea(Sliced(stack, "type='support'")), 8);
}

int WindingAt(const std::vector<SlicePoint>& polygon, SlicePoint p) {
  int winding = 0;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const SlicePoint a = polygon[i];
    const SlicePoint b = polygon[(i + 1) % polygon.size()];
    if ((a.y <= p.y) == (b.y <= p.y) || a.x + (b.x - a.x) * (p.y - a.y) / (b.y - a.y) < p.x)
      continue;
    winding += a.y < b.y ? 1 : -1;
  }
  return winding;
}

TEST(Slices, LedgesCoverWhatIsSolidInOneLayerOnly) {
  Random random(3);
  for (const int count : {1, 5, 40}) {
    std::array<Contours, 2> layers;
    for (Contours& outline : layers) {
      outline.resize(count);
      for (std::vector<SlicePoint>& polygon : outline) {
        // Whole numbers make edges meet and overlap.
        const double left = random.Below(count);
        for (int i = 0; i < 6; ++i)
          polygon.push_back({left + random.Below(8), 1.0 * random.Below(8)});
      }
    }
    const std::vector<Ledge> ledges = LedgesBetween(layers[0], layers[1]);
    for (int i = 0; i < 400; ++i) {
      const SlicePoint point = {random.Between(0, count + 7), random.Between(0, 7)};
      const auto is_solid = [&](const Contours& outline) {
        int winding = 0;
        for (const auto& polygon : outline) winding += WindingAt(polygon, point);
        return winding > 0 ? 1 : 0;
      };
      int covered = 0;
      for (const auto& [corners, faces_up] : ledges) {
        covered += WindingAt({corners.begin(), corners.end()}, point) * (faces_up ? 1 : -1);
      }
      ASSERT_EQ(covered, is_solid(layers[0]) - is_solid(layers[1])) << count;
    }
  }
}

// The base, object 2, is a red cube from 0 to 4. Object 3 is a blue one from 0 to 1.
std::string BooleanXml(std::string_view operation, const std::vector<std::string>& transforms) {
  std::string operands;
  for (const std::string& transform : transforms) {
    operands += fmt::format("<bo:boolean objectid='3' transform='{}'/>", transform);
  }
  return PartXml(kRedAndBlue +
                 MeshObject("id='2' pid='9' pindex='0'", BoxTriangles({0, 0, 0}, {4, 4, 4})) +
                 MeshObject("id='3' pid='9' pindex='1'") +
                 fmt::format("<object id='1'><bo:booleanshape objectid='2' operation='{}'>{}"
                             "</bo:booleanshape></object>",
                             operation, operands));
}

Model Combined(std::string_view operation, const std::vector<std::string>& transforms) {
  return ImportText(Package(BooleanXml(operation, transforms)));
}

constexpr const char* kOverTheCorner = "2 0 0 0 2 0 0 0 2 3 3 3";

TEST(Booleans, EachOperationGivesItsShape) {
  ExpectBounds(Combined("union", {kOverTheCorner}), {0, 0, 0}, {5, 5, 5});
  const Model common = Combined("intersection", {kOverTheCorner});
  ExpectBounds(common, {3, 3, 3}, {4, 4, 4});
  EXPECT_NEAR(VolumeOf(common), 1, 1e-5);
  const Model cut = Combined("difference", {kOverTheCorner});
  EXPECT_NEAR(VolumeOf(cut), 63, 1e-5);
  EXPECT_NEAR(SurfaceArea(cut, kPureBlue), 3, 1e-5);
  EXPECT_THAT(WarningCodes(cut), ElementsAre());
}

TEST(Booleans, OperandsMayShareFacesOverlapAndBeMirrored) {
  const std::string shaft = "1 0 0 0 1 0 0 0 4 1 1 0";
  EXPECT_NEAR(SurfaceArea(Combined("difference", {shaft})), 96 - 2 + 16, 1e-5);
  EXPECT_NEAR(SurfaceArea(Combined("intersection", {shaft})), 18, 1e-5);
  EXPECT_NEAR(SurfaceArea(Combined("difference", {"1 0 0 0 1 0 0 0 1 1 1 4"})), 96, 1e-5);
  const Model slot = Combined("difference", {shaft, "-1 0 0 0 1 0 0 0 4 2.5 1 0"});
  EXPECT_NEAR(VolumeOf(slot), 64 - 6, 1e-5);
  EXPECT_NEAR(SurfaceArea(slot), 96 - 3 + 20, 1e-5);
}

TEST(Booleans, TheDifferenceAndTheIntersectionMakeTheWhole) {
  Random random(8);
  for (int i = 0; i < 20; ++i) {
    std::string transform;
    for (int n = 0; n < 9; ++n) transform += fmt::format("{} ", random.Between(-4, 4));
    transform += "2 2 2";
    EXPECT_NEAR(VolumeOf(Combined("difference", {transform})) +
                    VolumeOf(Combined("intersection", {transform})),
                64, 1e-3);
  }
}

TEST(ThreeMfShapes, SurviveDamage) {
  ExpectPartSurvivesDamage(BooleanXml("difference", {kOverTheCorner}));
  ExpectPartSurvivesDamage(
      PartXml(kRedAndBlue +
              StackXml(5, SliceXml(1, {{0, 0, 2, 2}}, "p1='1'") + SliceXml(2, {{1, 1, 3, 3}})) +
              "<object id='1' pid='9' s:slicestackid='5'/>"));
  ExpectPartSurvivesDamage(
      LatticeXml("radius='0.01' ballmode='mixed' clippingmode='outside' clippingmesh='2'",
                 "<b:beam v1='0' v2='1' r1='0.02' cap1='hemisphere' p1='0'/>",
                 "<b:ball vindex='1' r='0.03'/>", MeshObject("id='2'", {CubeTriangles()[0]})));
}

}  // namespace
}  // namespace rasterd
