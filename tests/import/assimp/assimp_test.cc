#include <fcntl.h>
#include <unistd.h>

#include "../mesh_helpers.h"
#include "core/base/work_limits.h"
#include "host/child/converter.h"
#include "tests/support/errors.h"

namespace rasterd {
namespace {

using std::chrono::seconds;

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

TEST(Fbx, KeepsItsAxesAndIsTriangulated) {
  const Model model = ImportText(kFbx);
  EXPECT_EQ(model.format, "fbx");
  EXPECT_EQ(model.up, (Vec3{0, 0, 1}));
  EXPECT_EQ(WorldBounds(model).high, (Vec3{2, 0, 3}));
  EXPECT_EQ(CountTriangles(model), 2);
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
