#include <fcntl.h>
#include <unistd.h>

#include "../mesh_helpers.h"
#include "core/base/work_limits.h"
#include "host/child/converter.h"
#include "tests/support/errors.h"

namespace rasterd {
namespace {

using std::chrono::seconds;

std::string Chunk(uint16_t id, const std::string& body) {
  return BytesOf(id) + BytesOf(static_cast<uint32_t>(6 + body.size())) + body;
}

TEST(ThreeDs, KeepsItsAxesAndFindsItsTexture) {
  const auto name = [](const char* text) { return text + std::string(1, '\0'); };
  const std::string material =
      Chunk(0xA000, name("bricks")) + Chunk(0xA200, Chunk(0xA300, name("WALL.PNG")));
  const std::string faces = BytesOf(std::array<uint16_t, 5>{1, 0, 1, 2, 0}) +
                            Chunk(0x4130, name("bricks") + BytesOf(std::array<uint16_t, 2>{1, 0}));
  const std::string mesh =
      Chunk(0x4110, BytesOf(uint16_t{3}) + BytesOf(Triangle{{{0, 0, 0}, {2, 0, 0}, {0, 0, 3}}})) +
      Chunk(0x4120, faces);
  const Model model = ImportText(
      Chunk(0x4D4D, Chunk(0x3D3D, Chunk(0xAFFF, material) +
                                      Chunk(0x4000, name("wall") + Chunk(0x4100, mesh)))),
      {{"wall.png", "bricks"}});
  EXPECT_EQ(model.format, "3ds");
  EXPECT_EQ(model.up, (Vec3{0, 0, 1}));
  EXPECT_EQ(WorldBounds(model).high, (Vec3{2, 0, 3}));
  EXPECT_EQ(AllParts(model).at(0).material->Map(MapKind::kBaseColor).image->name, "wall.png");
}

TEST(ThreeDs, ErrorsComeFromTheChild) {
  const std::string empty = Chunk(0x4D4D, Chunk(0x3D3D, Chunk(0x0100, BytesOf(1.0F))));
  EXPECT_THAT(ImportError(empty).what(), testing::HasSubstr("No faces loaded"));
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
