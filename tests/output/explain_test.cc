#include <gtest/gtest.h>

#include "tests/output/drawing.h"
#include "tests/support/errors.h"

namespace rasterd {
namespace {

std::vector<Outcome> OutcomesOf(const Explanation& explanation) {
  std::vector<Outcome> outcomes;
  for (const TracedPrimitive& traced : explanation.primitives) outcomes.push_back(traced.outcome);
  return outcomes;
}

TEST(Explain, NamesTheStageThatEndedEachTriangle) {
  const auto covering = [](float z, Material material = {}) {
    return ItemOf(SoupOf({{0, 0, z}, {0, 8, z}, {8, 0, z}}), std::move(material));
  };
  const Scene scene = SceneOf({
      covering(1),
      covering(-20),
      ItemOf(SoupOf({{0, 0, -1}, {8, 0, -1}, {0, 8, -1}}), {.double_sided = false}),
      ItemOf(SoupOf({{1.1F, 1.1F, -1}, {1.1F, 1.2F, -1}, {1.2F, 1.1F, -1}})),
      ItemOf(SoupOf({{0, 0, -1}, {0, 2.5, -1}, {2.5, 0, -1}})),
      ItemOf(SoupOf({{0, 0, -1}, {0, 3, -1}, {3, 0, -1}})),
      covering(-3),
      covering(-2),
      covering(-1, {.base_color = {1, 1, 1, 0.1F}, .alpha_mode = AlphaMode::kMask}),
      covering(-1, {.base_color = {1, 1, 1, 0.1F}, .alpha_mode = AlphaMode::kBlend}),
      ItemOf(RectangleOf(4, 4, 8, 8, -1)),
  });
  const Explanation explanation = Renderer(scene, kPlain).Explain(PixelView(8, 8), 1, 1);
  using enum Outcome;
  EXPECT_EQ(OutcomesOf(explanation),
            (std::vector{kClip, kClip, kCull, kNoSample, kCoverage, kFillRule, kDepthTest, kVisible,
                         kAlphaTest, kBlended}));
  const TracedPrimitive& visible = explanation.primitives[7];
  // Twice the areas between (1.5, 1.5) and each edge: 40, 12 and 12 square pixels.
  EXPECT_EQ(visible.centre.edges, (std::array<int64_t, 3>{40 << 16, 12 << 16, 12 << 16}));
  EXPECT_EQ(visible.centre.z, 2.0 / 16);
  EXPECT_EQ(visible.depth, 2);
  EXPECT_EQ(explanation.primitives[6].depth, 3);
  EXPECT_EQ(explanation.visible->barycentric, (Vec3f{40.0 / 64, 12.0 / 64, 12.0 / 64}));
}

TEST(Explain, TellsWhoHoldsEachSample) {
  const Scene scene = SceneOf({ItemOf(SoupOf({{0.4F, -9, -1}, {0.4F, 9, -1}, {-9, 0, -1}})),
                               ItemOf(SoupOf({{0.7F, -9, -2}, {0.7F, 9, -2}, {-9, 0, -2}}))});
  const Explanation explanation = Renderer(scene, {}).Explain(PixelView(4, 4), 0, 0);
  std::vector<uint32_t> holders;
  for (const TracedSample& sample : explanation.samples) holders.push_back(sample.id);
  EXPECT_EQ(holders, (std::vector<uint32_t>{1, 0, 1, 2}));
  EXPECT_EQ(OutcomesOf(explanation), (std::vector{Outcome::kPartlyVisible, Outcome::kVisible}));
  EXPECT_EQ(explanation.primitives[1].samples[0].outcome, Outcome::kDepthTest);
  EXPECT_EQ(explanation.primitives[1].samples[1].outcome, Outcome::kCoverage);
  EXPECT_EQ(explanation.color.a, 191);
}

void ExpectToAgree(const Explanation& explanation, const Frame& frame, int x, int y) {
  EXPECT_EQ(explanation.color, frame.color.At(x, y));
  uint32_t visible = 0;
  for (const TracedPrimitive& traced : explanation.primitives) {
    if (traced.outcome != Outcome::kVisible) continue;
    EXPECT_EQ(std::exchange(visible, traced.id), 0);
    EXPECT_EQ(traced.depth, frame.depth.At(x, y));
    EXPECT_EQ(traced.centre.z, 1.0 + frame.zbuffer.At(x, y));
    EXPECT_GE(std::ranges::min(traced.centre.edges), 0);
    EXPECT_EQ(explanation.visible->barycentric, frame.barycentric.At(x, y));
    EXPECT_EQ(explanation.visible->uv, frame.uv.At(x, y));
    EXPECT_EQ(explanation.visible->mip.value_or(kNoMipLevel), frame.mip.At(x, y));
    EXPECT_EQ(explanation.visible->albedo, frame.albedo.At(x, y));
    EXPECT_EQ(explanation.visible->normal, frame.normal.At(x, y));
  }
  EXPECT_EQ(visible, frame.triangle_id.At(x, y));
}

TEST(Explain, AgreesWithTheBuffersUnderAnySwitches) {
  for (uint32_t seed = 100; seed < 124; ++seed) {
    Random random(seed);
    const Scene scene = RandomScene(random);
    Renderer renderer(scene, RandomPipeline(random));
    const View view = RandomView(random);
    const Frame frame = renderer.Draw(view, Channels().set());
    for (int i = 0; i < 12; ++i) {
      const int x = random.Below(view.width);
      const int y = random.Below(view.height);
      SCOPED_TRACE(testing::Message() << "seed " << seed << " at " << x << ", " << y);
      ExpectToAgree(renderer.Explain(view, x, y), frame, x, y);
    }
  }
}

TEST(Explain, NamesTheRangeForAPixelOutsideTheImage) {
  const Scene scene;
  const Error error = ErrorOf([&] { Renderer(scene, kPlain).Explain(PixelView(8, 6), 8, 0); });
  EXPECT_EQ(error.code, "pixel_outside_image");
  EXPECT_NE(std::string(error.what()).find("x from 0 to 7 and y from 0 to 5"), std::string::npos);
}

}  // namespace
}  // namespace rasterd
