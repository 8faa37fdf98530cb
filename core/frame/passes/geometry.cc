#include "core/frame/passes/passes.h"

namespace rasterd {
namespace {

void RunGeometry(Drawing& drawing) {
  const Plan& plan = drawing.plan;
  GeometryOptions options = {.pixel_centres = plan.Needs(ResourceOf<BinsForCentres>()),
                             .keep_dropped = plan.Needs(ResourceOf<BinsWithDropped>()),
                             .keep_hidden = plan.Needs(ResourceOf<BinsWithHidden>())};
  for (const Pass* pass : plan.passes) {
    if (!pass->on_vertices) continue;
    options.on_vertices = [pass, &drawing, others = options.on_vertices](auto vertices) {
      if (others) others(vertices);
      pass->on_vertices(vertices, drawing.frame);
    };
  }
  const Bins& bins =
      drawing.geometry.Run(drawing.subject.drawables.list, drawing.viewport, options);
  drawing.frame.stats = bins.Stats();
  drawing.values.Lend(bins);
}

}  // namespace

Pass GeometryPass() {
  return {.stage = "geometry",
          .writes = {ResourceOf<Bins>(), ResourceOf<BinsForCentres>(), ResourceOf<BinsWithHidden>(),
                     ResourceOf<BinsWithDropped>()},
          .run = RunGeometry};
}

}  // namespace rasterd
