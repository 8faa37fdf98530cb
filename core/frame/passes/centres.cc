#include "core/frame/passes/centres.h"

#include "core/frame/passes/passes.h"

namespace rasterd {
namespace {

TileSteps Start(Drawing& drawing) {
  return {[&space = drawing.values.Get<CameraSpace>()](TileVisit& visit) {
    if (!visit.holds_centres) DrawCentres(space, visit.worker);
    visit.holds_centres = true;
  }};
}

}  // namespace

CameraSpace::CameraSpace(const Subject& subject, const View& view, const Viewport& viewport)
    : shading(MakeShadeFrame(subject.scene, subject.drawables, viewport,
                             (view.opencv_axes ? Scaling({1, -1, -1}) : Mat4()) * view.view)),
      depth_sign(view.opencv_axes ? 1 : -1) {}

void DrawCentres(const CameraSpace& space, TileWorker& worker) {
  worker.tile.layout = &LayoutOf(Antialias::kNone);
  DrawNearest(space.shading, worker);
}

Pass CameraSpacePass() {
  return {.stage = "geometry", .writes = {ResourceOf<CameraSpace>()}, .run = [](Drawing& drawing) {
            drawing.values.Make<CameraSpace>(drawing.subject, drawing.view, drawing.viewport);
          }};
}

Pass CentresPass() {
  return {.stage = "tiles",
          .reads = {ResourceOf<BinsForCentres>(), ResourceOf<CameraSpace>()},
          .writes = {ResourceOf<Centres>()},
          .on_tiles = Start};
}

}  // namespace rasterd
