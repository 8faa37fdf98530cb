#include <fcntl.h>
#include <unistd.h>

#include "../mesh_helpers.h"
#include "core/base/work_limits.h"
#include "host/child/converter.h"
#include "tests/support/errors.h"

namespace rasterd {
namespace {

using std::chrono::seconds;
using ::testing::ElementsAre;

constexpr const char* kDae = R"(<?xml version="1.0"?>
<COLLADA version="1.4.1">
<asset><unit meter="0.001"/><up_axis>Z_UP</up_axis></asset>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert>
<transparent opaque="A_ONE"><color>1 1 1 1</color></transparent>
<transparency><float>0</float></transparency>
</lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="12">0 0 0 2 0 0 2 0 3 0 0 3</float_array>
<technique_common><accessor source="#a" count="4" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<polylist count="1" material="s"><input semantic="VERTEX" source="#v" offset="0"/>
<vcount>4</vcount><p>0 1 2 3</p></polylist></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node><translate>10 0 0</translate>
<instance_geometry url="#g"><bind_material><technique_common>
<instance_material symbol="s" target="#m"/></technique_common></bind_material></instance_geometry>
</node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#w"/></scene></COLLADA>)";

constexpr const char* kFbx = R"(FBXHeaderExtension: {
FBXVersion: 7400
}
GlobalSettings: {
Properties70: {
P: "UpAxis", "int", "Integer", "",2
}
}
Objects: {
Geometry: 1, "Geometry::", "Mesh" {
Vertices: *12 {
a: 0,0,0,2,0,0,2,0,3,0,0,3
}
PolygonVertexIndex: *4 {
a: 0,1,2,-4
}
}
Model: 2, "Model::wall", "Mesh" {
Version: 232
}
}
Connections: {
C: "OO",2,0
C: "OO",1,2
}
)";

TEST(Dae, KeepsItsAxesAndUnitsAndIsNeverInvisible) {
  const Model model = ImportText(kDae);
  EXPECT_EQ(model.up, (Vec3{0, 0, 1}));
  EXPECT_EQ(model.unit, "millimeter");
  EXPECT_EQ(WorldBounds(model).high, (Vec3{12, 0, 3}));
  EXPECT_EQ(AllParts(model).at(0).material->base_color.a, 1);
  EXPECT_THAT(WarningCodes(model), ElementsAre("invisible_material"));
}

TEST(Dae, TexturedFacesAreDrawnBeforeTheirPlainDoubles) {
  std::string dae = ReplaceAll(kDae, "</library_effects>", R"(<effect id="f"><profile_COMMON>
<technique sid="t"><lambert><diffuse><texture texture="i" texcoord="uv"/></diffuse></lambert>
</technique></profile_COMMON></effect></library_effects>
<library_images><image id="i"><init_from>wall.png</init_from></image></library_images>)");
  dae =
      ReplaceAll(dae, "</library_materials>",
                 R"(<material id="n"><instance_effect url="#f"/></material></library_materials>)");
  dae = ReplaceAll(dae, "</node>", R"(<instance_geometry url="#g"><bind_material>
<technique_common><instance_material symbol="s" target="#n"/></technique_common>
</bind_material></instance_geometry></node>)");
  const std::vector<Part> parts = AllParts(ImportText(dae, {{"wall.png", "bricks"}}));
  EXPECT_NE(parts.at(0).material->Map(MapKind::kBaseColor).image, nullptr);
  EXPECT_EQ(parts.at(1).material->Map(MapKind::kBaseColor).image, nullptr);
}

TEST(Fbx, KeepsItsAxesAndIsTriangulated) {
  const Model model = ImportText(kFbx);
  EXPECT_EQ(model.format, "fbx");
  EXPECT_EQ(model.up, (Vec3{0, 0, 1}));
  EXPECT_EQ(WorldBounds(model).high, (Vec3{2, 0, 3}));
  EXPECT_EQ(CountTriangles(model), 2);
}

TEST(Dae, ANodeThatHoldsItselfCostsOnlyTheChild) {
  const std::string cyclic =
      ReplaceAll(kDae, "<node>", R"(<node id="n"><instance_node url="#n"/>)");
  EXPECT_EQ(ImportError(cyclic).kind, ErrorKind::kInvalid);
}

TEST(Child, IsKilledWhenStoppedOrLate) {
  const std::stop_source source;
  source.request_stop();
  const auto sleep = [](seconds limit, const std::stop_token& stop) {
    const WorkScope scope({stop});
    return ErrorOf([&] { RunChild({"/bin/sleep", "1000"}, {}, 0, limit); }).code;
  };
  EXPECT_EQ(sleep(seconds(1000), source.get_token()), "stopped");
  EXPECT_EQ(sleep(seconds(0), {}), "model_too_slow");
}

TEST(Child, GetsItsInputAndNoOtherDescriptor) {
  const int inheritable = fcntl(STDERR_FILENO, F_DUPFD, 100);
  const std::string script =
      "test ! -e /proc/self/fd/" + std::to_string(inheritable) + " && /bin/cat /dev/stdin";
  const ChildResult result = RunChild({"/bin/sh", "-c", script}, AsBytes("model"), 0, seconds(60));
  close(inheritable);
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(AsText(result.output), "model");
}

}  // namespace
}  // namespace rasterd
