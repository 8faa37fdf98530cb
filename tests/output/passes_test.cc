#include <gtest/gtest.h>

#include "core/base/parallel.h"
#include "core/frame/passes/passes.h"
#include "core/frame/schedule.h"
#include "tests/output/drawing.h"

namespace rasterd {
namespace {

struct Shadows {};

TEST(Passes, OnlyThoseThatLeadToWhatIsWantedArePlanned) {
  const std::vector<Pass> passes = {
      {.writes = {ResourceOf<Shadows>()}},
      {.writes = {Channel::kDepth, Channel::kNormal}},
      {.reads = {ResourceOf<Shadows>(), Channel::kUv}, .writes = {Channel::kColor}},
      {.reads = {Channel::kColor, Channel::kDepth}, .writes = {Channel::kColor}},
      {.reads = {Channel::kColor}, .writes = {Channel::kGpu}}};
  const Plan color = PlanPasses(passes, {Channel::kColor});
  EXPECT_EQ(color.passes, (std::vector{passes.data(), &passes[1], &passes[2], &passes[3]}));
  EXPECT_EQ(color.images, Only(Channel::kColor) | Only(Channel::kDepth));
  const Plan normal = PlanPasses(passes, {Channel::kNormal});
  EXPECT_EQ(normal.passes, std::vector{&passes[1]});
  EXPECT_EQ(normal.images, Only(Channel::kNormal));
}

TEST(Passes, NeighboursShareOneVisitOfEachTile) {
  std::string log;
  const auto logging = [&](char letter) -> Pass {
    return {.reads = {ResourceOf<Bins>()},
            .writes = {ResourceOf<Shadows>()},
            .on_tiles = [&log, letter](Drawing&) {
              return TileSteps{[&log, letter](TileVisit&) { log += letter; }};
            }};
  };
  const std::vector<Pass> passes = {GeometryPass(), logging('a'), logging('b')};
  const Scene scene = SceneOf({ItemOf(RectangleOf(0, 0, 128, 8, -1))});
  Workspace workspace;
  RunWithThreads(1, [&] {
    RunPasses(PlanPasses(passes, {ResourceOf<Shadows>()}), Subject(scene, kPlain),
              PixelView(128, 8), workspace);
  });
  EXPECT_EQ(log, "abab");
}

TEST(Passes, AreTimedUnderTheManifestsStages) {
  const Scene scene = SceneOf({ItemOf(RectangleOf(0, 0, 4, 4, -1))});
  const auto stages = [&](const Pipeline& pipeline, Channel channel) {
    Renderer renderer(scene, pipeline);
    std::string names;
    for (const StageTime& time : renderer.Draw(PixelView(8, 8), Only(channel)).times) {
      names += std::string(time.stage) + ' ';
    }
    return names;
  };
  EXPECT_EQ(stages({.wireframe = true, .dither = true}, Channel::kColor),
            "effects geometry tiles ");
  EXPECT_EQ(stages(kPlain, Channel::kColor), "geometry tiles ");
  EXPECT_EQ(stages({}, Channel::kDepth), "geometry tiles ");
  EXPECT_EQ(stages({}, Channel::kVertices), "geometry tiles ");
}

TEST(Buffers, AFrameHoldsJustTheBytesThatTheTableSays) {
  const Scene scene = SceneOf({ItemOf(RectangleOf(0, 0, 4, 4, -1))});
  Renderer renderer(scene, {});
  ForEachBuffer(~(Only(Channel::kGpu) | Only(Channel::kDiff)), [&](const auto& wanted) {
    const Frame& frame = renderer.Draw(PixelView(71, 33), Only(wanted.channel));
    uint64_t held = 0;
    ForEachBuffer(Channels().set(), [&](const auto& row) {
      held += (frame.*row.image).pixels.size() * sizeof(row.empty);
    });
    EXPECT_EQ(held, BytesOfBuffers(Only(wanted.channel), 71, 33)) << wanted.name;
  });
  EXPECT_EQ(BytesOfBuffers(Only(Channel::kNormal) | Only(Channel::kBins), 16384, 16384),
            (uint64_t{12} << 28) + (4 << 18));
}

}  // namespace
}  // namespace rasterd
