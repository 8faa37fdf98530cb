#include "core/import/dae/package.h"
#include "core/import/memory_files.h"
#include "dae_text.h"
#include "tests/support/errors.h"
#include "tests/support/shared_copy.h"

namespace rasterd::dae_text {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Vec3 FarCorner(const std::string& transforms) {
  const Model model = ImportText(File(Geometry(), transforms + kInstance));
  return TransformPoint(Pose(model).items.at(0).transform, {1, 1, 0});
}

TEST(DaeScene, EveryTransformActsInItsOrder) {
  EXPECT_THAT(
      FarCorner("<translate>5 0 0</translate><rotate>0 0 1 90</rotate><scale>2 3 1</scale>"),
      IsNear(2, 2, 0));
  EXPECT_THAT(FarCorner("<matrix>1 0 0 7  0 0 0 0  0 2 0 0  0 0 0 1</matrix>"), IsNear(8, 0, 2));
  EXPECT_THAT(FarCorner("<lookat>5 0 0  0 0 0  0 1 0</lookat>"), IsNear(5, 1, -1));
  EXPECT_THAT(FarCorner("<skew>45  0 1 0  1 0 0</skew>"), IsNear(2, 1, 0));
}

TEST(DaeScene, InstancedNodesAreCopiedWithinLimits) {
  const auto doubled = [](int levels) {
    std::string nodes = R"(<library_nodes><node id="0">)" + kInstance + "</node>";
    for (int i = 1; i <= levels; ++i) {
      nodes += fmt::format(R"(<node id="{0}"><instance_node url="#{1}"/><node>
<translate>1 0 0</translate><instance_node url="#{1}"/></node></node>)",
                           i, i - 1);
    }
    return File(Geometry() + nodes + "</library_nodes>",
                fmt::format(R"(<instance_node url="#{}"/>)", levels));
  };
  EXPECT_EQ(CountTriangles(ImportText(doubled(3))), 16);
  EXPECT_EQ(WorldBounds(ImportText(doubled(3))).high.x, 4);
  EXPECT_EQ(ImportError(doubled(60)).kind, ErrorKind::kTooLarge);
  EXPECT_EQ(ImportError(doubled(2000)).kind, ErrorKind::kTooLarge);
  EXPECT_THAT(ImportError(File("", R"(<instance_node url="#n"/>)")).what(),
              HasSubstr("\"n\" holds an instance of itself"));
}

TEST(DaeScene, OneListIsNotReadWithoutEnd) {
  std::string libraries = Geometry("", kSquare + std::string(1 << 20, ' '));
  std::string instances;
  for (int i = 0; i < 1200; ++i) {
    libraries += fmt::format(R"(<geometry id="{}"><mesh><vertices>{}</vertices></mesh></geometry>)",
                             i, Input("POSITION", "p"));
    instances += fmt::format(R"(<instance_geometry url="#{}"/>)", i);
  }
  EXPECT_THAT(ImportError(File(libraries, instances)).what(), HasSubstr("so many times over"));
}

TEST(DaeScene, AHiddenNodeHidesItsChildren) {
  const Model model =
      ImportText(File(Geometry(), kInstance + "<node><node>" + kInstance + R"(</node>
<extra><technique profile="FCOLLADA"><visibility>0.0</visibility></technique></extra></node>)"));
  EXPECT_EQ(Pose(model).items.size(), 1);
}

TEST(DaeScene, CamerasGiveTheirHeight) {
  const auto camera = [](const std::string& lens, const std::string& tool = "") {
    return ImportText(File(Tool(tool) +
                               R"(<library_cameras><camera id="c"><optics><technique_common>)" +
                               lens + "</technique_common></optics></camera></library_cameras>" +
                               Geometry(),
                           kInstance + R"(<instance_camera url="#c"/>)"))
        .cameras.at(0);
  };
  EXPECT_EQ(camera("<perspective><yfov>20</yfov></perspective>").fov_degrees, 20);
  EXPECT_NEAR(camera("<perspective><xfov>90</xfov><aspect_ratio>2</aspect_ratio></perspective>")
                  .fov_degrees,
              53.13, 0.01);
  EXPECT_EQ(camera("<orthographic><ymag>3</ymag></orthographic>").height, 6);
  const std::string tall =
      "<perspective><xfov>90</xfov><aspect_ratio>0.5</aspect_ratio></perspective>";
  EXPECT_NEAR(camera(tall).fov_degrees, 126.87, 0.01);
  EXPECT_NEAR(camera(tall, "Blender 3.4").fov_degrees, 90, 0.01);
}

// The square is doubled. Its top was bound to a joint at y = 2, and its bottom to nothing.
std::string Skinned(const std::string& joints, const std::string& source = "g") {
  return R"(<library_controllers><controller id="k"><skin source="#)" + source + R"(">
<bind_shape_matrix>2 0 0 0  0 2 0 0  0 0 2 0  0 0 0 1</bind_shape_matrix>)" +
         joints + Source("b", "1 0 0 0  0 1 0 -2  0 0 1 0  0 0 0 1", 16) + Source("w", "1", 1) +
         "<joints>" + Input("JOINT", "j") + Input("INV_BIND_MATRIX", "b") +
         "</joints><vertex_weights>" + Input("JOINT", "j") + Input("WEIGHT", "w", 1) +
         "<vcount>0 1 1 1</vcount><v>-1 0 0 0 0 0</v></vertex_weights></skin></controller>"
         "</library_controllers>";
}

TEST(DaeSkin, JointsAreFoundBySidIdOrName) {
  const std::string nodes = R"(<node id="other" sid="bone"/><node id="rig">
<node id="j1" sid="bone" name="upper arm"><translate>0 5 0</translate></node></node><node>
<translate>9 9 9</translate><instance_controller url="#k"><skeleton>#rig</skeleton>
</instance_controller></node>)";
  for (const std::string& joints :
       {Names("j", "bone"), Names("j", "j1", "IDREF_array"), Names("j", "upper arm")}) {
    const Model model = ImportText(File(Geometry() + Skinned(joints), nodes));
    EXPECT_THAT(WorldBounds(model).low, IsNear(0, 0, 0));
    EXPECT_THAT(WorldBounds(model).high, IsNear(2, 5, 0)) << joints;
    EXPECT_THAT(WarningCodes(model), ElementsAre());
  }
  const Model boneless = ImportText(File(Geometry() + Skinned(Names("j", "none")), nodes));
  EXPECT_THAT(WorldBounds(boneless).high, IsNear(2, 2, 0));
  EXPECT_THAT(WarningCodes(boneless), ElementsAre("bad_skin"));
}

TEST(DaeSkin, BlendersBindShapeIsBelowItsArmature) {
  const std::string libraries = Geometry() + Skinned(Names("j", "bone"));
  const std::string nodes = R"(<translate>0 2 0</translate><node sid="bone"/>
<node><instance_controller url="#k"/></node>)";
  EXPECT_THAT(WorldBounds(ImportText(File(libraries, nodes))).high, IsNear(2, 2, 0));
  const Bounds blenders = WorldBounds(ImportText(File(Tool("Blender 3.4") + libraries, nodes)));
  EXPECT_THAT(blenders.low, IsNear(0, 2, 0));
  EXPECT_THAT(blenders.high, IsNear(2, 4, 0));
}

TEST(DaeSkin, EachCopyOfAFigureFollowsItsOwnJoints) {
  const Model model =
      ImportText(File(Geometry() + Skinned(Names("j", "bone")), R"(<node id="figure">
<node id="rig" sid="bone"/><instance_controller url="#k"><skeleton>#rig</skeleton>
</instance_controller></node><node><translate>0 7 0</translate><instance_node url="#figure"/></node>)"));
  EXPECT_THAT(WorldBounds(model).high, IsNear(2, 7, 0));
}

std::string Channel(const std::string& target, const std::string& times, const std::string& values,
                    int width, const std::string& ways = "LINEAR", const std::string& more = "") {
  return R"(<library_animations><animation id="a">)" + Source("t", times, 1) +
         Source("o", values, width) + Names("i", ways) + more + R"(<sampler id="s">)" +
         Input("INPUT", "t") + Input("OUTPUT", "o") + Input("INTERPOLATION", "i") +
         Input("IN_TANGENT", "in") + Input("OUT_TANGENT", "out") +
         R"(</sampler><channel source="#s" target=")" + target +
         R"("/></animation></library_animations>)";
}

std::string Animated(const std::string& animations) {
  return File(Geometry() + animations, R"(<matrix sid="m">1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</matrix>
<translate sid="t">0 0 0</translate><rotate sid="t.z">0 0 1 0</rotate>)" +
                                           kInstance);
}

Vec3 LowAt(const std::string& animations, double time) {
  const Model model = ImportText(Animated(animations));
  EXPECT_THAT(WarningCodes(model), ElementsAre());
  return PosedBounds(model, {.time = time}).low;
}

TEST(DaeAnimation, ChannelsMoveMembersOrWholeElements) {
  EXPECT_THAT(LowAt(Channel("n/t", "0 2", "0 0 0  2 4 6", 3), 1), IsNear(1, 2, 3));
  EXPECT_THAT(LowAt(Channel("n/t.Y", "0 2", "0 4", 1), 1), IsNear(0, 2, 0));
  EXPECT_THAT(LowAt(Channel("n/t(2)", "0 2", "0 4", 1), 1), IsNear(0, 0, 2));
  EXPECT_THAT(LowAt(Channel("n/m(3)(1)", "0 2", "0 4", 1), 1), IsNear(0, 2, 0));
  EXPECT_THAT(LowAt(Channel("n/t.z.ANGLE", "0 2", "0 360", 1), 1), IsNear(-1, -1, 0));
  const std::string turn = "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1  0 -1 0 0 1 0 0 0 0 0 1 0 0 0 0 1";
  EXPECT_THAT(LowAt(Channel("n/m", "0 2", turn, 16), 1), IsNear(-0.7071, 0, 0));
  const Model blinking = ImportText(Animated(Channel("n/visibility", "0 1", "1 0", 1, "STEP")));
  EXPECT_EQ(Pose(blinking, {.time = 0.9}).items.size(), 1);
  EXPECT_EQ(Pose(blinking, {.time = 1}).items.size(), 0);
}

// It rises as 27 times the cube of the share of its three seconds.
const std::string kCubic = Channel("n/t.X", "0 3", "0 27", 1, "BEZIER BEZIER",
                                   Source("in", "0 0  2 0", 2) + Source("out", "1 0  4 0", 2));

TEST(DaeAnimation, CurvesFollowTheirKeysKinds) {
  EXPECT_NEAR(LowAt(kCubic, 2).x, 8, 1e-4);
  const std::string tangents = Source("in", "0 81", 1) + Source("out", "0 0", 1);
  EXPECT_NEAR(LowAt(Channel("n/t.X", "0 3", "0 27", 1, "HERMITE", tangents), 2).x, 8, 1e-4);
  const std::string mixed = Channel("n/t.X", "0 1 2", "0 2 4", 1, "STEP LINEAR LINEAR");
  EXPECT_EQ(LowAt(mixed, 0.9).x, 0);
  EXPECT_EQ(LowAt(mixed, 1.5).x, 3);
}

TEST(DaeAnimation, CurvesGoOnAsTheFileSays) {
  const std::string line = Channel("n/t.X", "1 2", "0 4", 1);
  EXPECT_EQ(LowAt(line, 2.25).x, 4);
  EXPECT_EQ(LowAt(ReplaceAll(line, "<sampler", R"(<sampler post_behavior="OSCILLATE")"), 2.25).x,
            3);
  const std::string maya = ReplaceAll(
      line, "</source>", "<technique><pre_infinity>LINEAR</pre_infinity></technique></source>");
  EXPECT_EQ(LowAt(maya, 0).x, -4);
}

TEST(DaeAnimation, AClipIsItsPartOfTheTimeline) {
  const Model model = ImportText(Animated(kCubic + R"(<library_animation_clips>
<animation_clip name="all"><instance_animation url="#a"/></animation_clip>
<animation_clip name="part" start="1" end="2"><instance_animation url="#a"/></animation_clip>
</library_animation_clips>)"));
  EXPECT_EQ(model.animations.at(0).Duration(), 3);
  EXPECT_EQ(model.animations.at(1).Duration(), 1);
  const auto at = [&](double time) { return PosedBounds(model, {time, "part"}).low.x; };
  EXPECT_NEAR(at(0), 1, 0.01);
  EXPECT_NEAR(at(0.5), 3.375, 0.01);
  EXPECT_NEAR(at(5), 8, 0.01);
}

TEST(DaeAnimation, AnUnsoundChannelCostsOnlyAWarning) {
  for (const std::string& channel :
       {Channel("n/t.W", "0 1", "0 1", 1), Channel("n/t.X", "1 0", "0 1", 1),
        Channel("n/t.X", "0 1", "0 1 2 3", 2), Channel("n/t.X", "0 nan", "0 1", 1)}) {
    EXPECT_THAT(WarningCodes(ImportText(Animated(channel))), ElementsAre("skipped_animation"));
  }
}

std::string Morphed() {
  return File(
      Geometry() + Geometry("", "0 0 0  1 0 0  1 1 4  0 1 0", "tall") +
          R"(<library_controllers><controller id="o"><morph source="#g">)" +
          Names("targets", "tall", "IDREF_array") + Source("weights", "0.25", 1) + "<targets>" +
          Input("MORPH_TARGET", "targets") + Input("MORPH_WEIGHT", "weights") +
          "</targets></morph></controller></library_controllers>" +
          Skinned(Names("j", "bone"), "o") + Channel("weights(0)", "0 1", "0 1", 1),
      R"(<node sid="bone"><translate>0 2 0</translate></node><instance_controller url="#k"/>)");
}

TEST(DaeMorph, ActsBeforeTheSkinAndIsAnimated) {
  const Model model = ImportText(Morphed());
  EXPECT_THAT(WorldBounds(model).high, IsNear(2, 2, 2));
  EXPECT_THAT(PosedBounds(model, {.time = 1}).high, IsNear(2, 2, 8));
  const Model relative = ImportText(ReplaceAll(Morphed(), "<morph", R"(<morph method="RELATIVE")"));
  EXPECT_THAT(WorldBounds(relative).high, IsNear(2.5, 2.5, 2));
}

TEST(DaeScene, BrokenXmlGivesItsLine) {
  std::string points;
  for (int i = 0; i < 100; ++i) points += "0 0 0\n";
  const std::string text = File(Geometry(Primitive("trifans", "<p>0 1 2</p>"), points));
  const auto message = [](const std::string& broken) {
    return std::string(ErrorOf([&] { ImportText(broken, {}, "a.dae"); }).what());
  };
  EXPECT_THAT(message(text.substr(0, text.find("0 0 0") + 63)),
              testing::AllOf(HasSubstr("ine 12"), HasSubstr("cut short")));
  EXPECT_THAT(message(ReplaceAll(text, "</accessor>", "</other>")),
              testing::AllOf(HasSubstr("ine 103"), HasSubstr("broken")));
}

TEST(DaeScene, SurvivesDamage) {
  ExpectSurvivesDamage(Morphed(), [](const std::string& text) {
    Model model = ImportText(text, {}, "a.dae");
    Pose(model, {.time = 0.5});
    return model;
  });
}

std::optional<Model> Package(const FileContents& contents) {
  MemoryFiles files;
  for (const auto& [name, bytes] : contents) files.Add(name, SharedCopyOf(bytes));
  Warnings warnings;
  std::optional<Model> model = ReadDaePackage(files, "", warnings);
  if (model) model->warnings.Add(warnings);
  return model;
}

TEST(DaePackage, ALinkThatLeadsNowhereIsNamed) {
  MemoryFiles files;
  files.Add("manifest.xml", SharedCopyOf("<dae_root>gone.dae</dae_root>"));
  Warnings warnings;
  EXPECT_FALSE(ReadDaePackage(files, "", warnings));
  EXPECT_THAT(warnings.List().at(0).message, HasSubstr("gone.dae"));
}

TEST(DaePackage, AManifestPicksTheModel) {
  FileContents files = {{"a b.dae", File(Geometry())}, {"other.dae", "<COLLADA/>"}};
  EXPECT_FALSE(Package(files));
  files["MANIFEST.xml"] = "<dae_root>./a%20b.dae#w</dae_root>";
  EXPECT_EQ(CountTriangles(Package(files).value()), 2);
}

TEST(DaePackage, SeveralKmlModelsAreSetOnTheEarth) {
  const std::string link = "<Link><href>m/a.dae</href></Link>";
  const std::optional<Model> model =
      Package({{"m/a.dae", File(R"(<asset><unit meter="2"/></asset>)" + Geometry())},
               {"doc.kml", "<kml><Model>" + link + "</Model><Model>" + link +
                               R"(<Location><longitude>0.001</longitude></Location>
<Orientation><heading>90</heading></Orientation><Scale><z>3</z></Scale></Model>
<Folder><visibility>0</visibility><Model>)" +
                               link + "</Model></Folder></kml>"}});
  EXPECT_EQ(CountTriangles(model.value()), 4);
  EXPECT_THAT(WorldBounds(*model).low, IsNear(0, -2, 0));
  EXPECT_THAT(WorldBounds(*model).high, IsNear(111.3195, 0, 6));
}

TEST(DaePackage, KmlAliasesRenameTextures) {
  const std::string dae =
      File(R"(<library_images><image id="i"><init_from>../x/a.png</init_from>
</image></library_images>)" +
               Effect(R"(<phong><diffuse><texture texture="i"/></diffuse></phong>)") + Geometry(),
           Bound());
  const std::optional<Model> model =
      Package({{"m/a.dae", dae}, {"b.png", "bricks"}, {"doc.kml", R"(<kml><Model><Link>
<href>m/a.dae</href></Link><ResourceMap><Alias><targetHref>../b.png</targetHref>
<sourceHref>../x/a.png</sourceHref></Alias></ResourceMap></Model></kml>)"}});
  EXPECT_EQ(AsText(ImagesOf(model.value()).at(0)->bytes.view), "bricks");
}

}  // namespace
}  // namespace rasterd::dae_text
