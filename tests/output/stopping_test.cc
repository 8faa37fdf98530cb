#include <gtest/gtest.h>

#include <functional>
#include <memory>

#include "core/base/work_limits.h"
#include "core/frame/pass.h"
#include "core/inspect/stages/edges.h"
#include "core/shade/layer_weights.h"
#include "tests/output/drawing.h"
#include "tests/support/errors.h"

// One tile can hold any amount of work, so what works on it must look at the stop token itself.
namespace rasterd {
namespace {

bool Stops(const std::function<void()>& work) {
  const std::stop_source source;
  source.request_stop();
  const WorkScope scope({source.get_token()});
  return ErrorOf(work).code == "stopped";
}

// The only tile of a scene, loaded.
struct OneTile {
  explicit OneTile(const Scene& scene, Shading shading = Shading::kUnlit)
      : subject(scene, {.cull = Cull::kNone, .shading = shading}),
        viewport(PixelView(32, 32), subject.pipeline),
        frame(MakeShadeFrame(scene, subject.drawables, viewport, Mat4())) {
    frame.lights = Lights(scene.lights, Mat4());
    worker->tile.Load(viewport, geometry.Run(subject.drawables.list, viewport, {}), 0);
  }

  Subject subject;
  Viewport viewport;
  ShadeFrame frame;
  Geometry geometry;
  std::unique_ptr<TileWorker> worker = std::make_unique<TileWorker>();
};

TEST(Stopping, ReachesIntoATileOfManyPrimitives) {
  for (const Mesh& mesh : {RectangleOf(0, 0, 9, 9, -1), RectangleOf(0, 0, 900, 900, -1),
                           SoupOf({{0, 0, -1}, {30, 9, -1}}, Topology::kLines),
                           SoupOf({{5, 5, -1}}, Topology::kPoints)}) {
    Scene scene;
    scene.items.assign(3000, ItemOf(mesh));
    const OneTile one(scene);
    Tile& tile = one.worker->tile;
    std::array<int32_t, kTileSamples> counts{};
    Image<uint8_t> marks(32, 32, 0);
    EXPECT_TRUE(Stops([&] { DrawOpaque(tile); }));
    EXPECT_TRUE(Stops([&] { CountCoverage(tile, tile.Opaque(), counts); }));
    EXPECT_TRUE(Stops([&] { MarkEdges(tile, marks); }));
  }
}

TEST(Stopping, ReachesIntoTheShadingOfLayersAndOfManyLights) {
  Scene layered = SceneOf({ItemOf(RectangleOf(0, 0, 9, 9, -1), {.alpha_mode = AlphaMode::kBlend})});
  Scene lit = SceneOf({ItemOf(RectangleOf(0, 0, 9, 9, -1))});
  lit.lights.assign(1000, {.type = LightType::kPoint});
  for (const Scene* scene : {&layered, &lit}) {
    const OneTile one(*scene, Shading::kLambert);
    TileWorker& worker = *one.worker;
    DrawOpaque(worker.tile);
    worker.layers.Draw(one.frame, Blending::kKeep, worker.tile, worker.scratch);
    EXPECT_TRUE(Stops(
        [&] { ShadeTile(one.frame, worker.tile, worker.layers, worker.scratch, worker.sums); }));
  }
}

TEST(Stopping, ReachesIntoTheSortOfAMillionLayers) {
  std::vector<LayerKey> keys(1 << 20);
  EXPECT_TRUE(Stops([&] { SortKeys(keys); }));
}

}  // namespace
}  // namespace rasterd
