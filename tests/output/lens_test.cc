#include <gtest/gtest.h>

#include <memory>
#include <utility>
#include <vector>

#include "core/frame/lens/through_lens.h"
#include "core/frame/masks.h"
#include "core/frame/passes/passes.h"
#include "core/frame/schedule.h"
#include "core/output/pass_list.h"
#include "core/scene/camera.h"
#include "tests/output/drawing.h"

namespace rasterd {
namespace {

// Two cards, of which the first hides a part of the second, and one that is out of view.
Scene Cards() {
  Scene scene = SceneOf({ItemOf(RectangleOf(-0.4F, -2, 0.1F, 2, 1)),
                         ItemOf(RectangleOf(-0.3F, -0.5F, 3, 0.4F, 2)),
                         ItemOf(RectangleOf(50, 0, 51, 1, 2))});
  const auto red = std::make_shared<const Material>(Material{.base_color = {1, 0, 0, 1}});
  for (uint32_t i = 0; i < scene.items.size(); ++i) {
    scene.items[i].material = red;
    scene.items[i].object = i;
    scene.items[i].object_id = i + 1;
    scene.objects.push_back({.id = i + 1});
  }
  return scene;
}

// Its corners are beyond the lens's reach.
View BentView(const Scene& scene, int width, int height) {
  OpenCvCamera camera = {.range = {0.5, 4}, .distortion = {{-0.5, 0, 0.01, 0.02}}};
  camera.intrinsics[0] = {1.0 * width, 0, width / 2.0, 0};
  camera.intrinsics[1] = {0, 1.0 * width, height / 2.0, 0};
  return ResolveCamera(camera, scene, {}, width, height).view;
}

template <class Test>
Mask MaskWhere(const Image<uint32_t>& ids, const Test& test) {
  Mask mask;
  uint32_t number = 0;
  for (int x = 0; x < ids.width; ++x) {
    for (int y = 0; y < ids.height; ++y, ++number) {
      if (test(ids.At(x, y))) mask.Append({number, number + 1});
    }
  }
  return mask;
}

// So that the two kinds differ, the amodal mask of an id also holds the lower ones.
ObjectMasks MasksOfIds(const Image<uint32_t>& ids, size_t count) {
  ObjectMasks masks;
  for (uint32_t object = 1; object <= count; ++object) {
    masks.objects.push_back({MaskWhere(ids, [&](uint32_t id) { return id == object; }),
                             MaskWhere(ids, [&](uint32_t id) { return id != 0 && id <= object; })});
  }
  return masks;
}

TEST(Lens, MasksTakeTheSamplesThatTheIdsDo) {
  const Scene scene = Cards();
  const Subject subject(scene, {.cull = Cull::kNone});
  std::vector<Pass> passes = ListPasses(subject, {});
  std::erase_if(passes,
                [](const Pass& pass) { return Has(ImagesIn(pass.writes), Channel::kMasks); });
  passes.push_back(
      {.reads = {Channel::kObjectId}, .writes = {Channel::kMasks}, .run = [&](Drawing& drawing) {
         drawing.frame.findings.Make<ObjectMasks>(
             MasksOfIds(drawing.frame.object_id, scene.objects.size()));
       }});
  const auto plan_for = [&](Channels /*channels*/) {
    return PlanPasses(passes, {ResourceOf<Summary>(), Channel::kMasks});
  };
  Workspace workspace;
  // One block, and several.
  for (const auto& [width, height] : {std::pair{101, 75}, std::pair{801, 603}}) {
    DrawThroughLens(subject, plan_for, BentView(scene, width, height),
                    Only(Channel::kObjectId) | Only(Channel::kMasks), workspace);
    const auto& masks = workspace.frame.findings.Get<ObjectMasks>().objects;
    const ObjectMasks expected = MasksOfIds(workspace.frame.object_id, scene.objects.size());
    ASSERT_EQ(masks.size(), 3);
    EXPECT_FALSE(masks[1].visible.runs.empty());
    for (size_t i = 0; i < masks.size(); ++i) {
      EXPECT_EQ(masks[i].visible.runs, expected.objects[i].visible.runs) << width << " " << i;
      EXPECT_EQ(masks[i].amodal.runs, expected.objects[i].amodal.runs) << width << " " << i;
    }
  }
}

TEST(Lens, ABackgroundImageIsNotBent) {
  Scene scene = Cards();
  scene.background_image = MakeChecker();
  const Pipeline pipeline = {.cull = Cull::kNone, .antialias = Antialias::kNone};
  const View view = BentView(scene, 801, 603);
  const Frame bent =
      Renderer(scene, pipeline).Draw(view, Only(Channel::kColor) | Only(Channel::kObjectId));
  scene.items.clear();
  View pinhole = view;
  pinhole.lens = nullptr;
  const Frame empty = Renderer(scene, pipeline).Draw(pinhole, Only(Channel::kColor));
  int wrong = 0;
  for (size_t i = 0; i < empty.color.pixels.size(); ++i) {
    const bool shows_background = bent.color.pixels[i] == empty.color.pixels[i];
    wrong += shows_background == (bent.object_id.pixels[i] == 0) ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0);
}

TEST(Lens, AWorkspaceOutlastsItsRenderersAndTheImagesThatAreTakenFromIt) {
  const Scene scene = Cards();
  const View view = BentView(scene, 90, 70);
  const Channels channels = Only(Channel::kColor) | Only(Channel::kDepth);
  Workspace workspace;
  const auto draw = [&] {
    Renderer renderer(scene, {.cull = Cull::kNone}, {}, &workspace);
    EXPECT_EQ(&renderer.Draw(view, channels), &workspace.frame);
    EXPECT_TRUE(workspace.frame.anything_drawn);
    return std::pair(std::move(workspace.frame.color), std::move(workspace.frame.depth));
  };
  const auto first = draw();
  EXPECT_TRUE(draw() == first);
}

}  // namespace
}  // namespace rasterd
