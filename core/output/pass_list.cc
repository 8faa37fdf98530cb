#include "core/output/pass_list.h"

#include <optional>
#include <utility>

#include "core/compare/passes.h"
#include "core/frame/passes/passes.h"
#include "core/inspect/stages/stages.h"

namespace rasterd {

std::vector<Pass> ListPasses(const Subject& subject, const GpuOptions& gpu) {
  std::vector<Pass> passes;
  const auto add = [&](std::optional<Pass> pass) {
    if (pass) passes.push_back(std::move(*pass));
  };
  const auto add_finish_of = [&](Channel image) {
    add(BackgroundPass(image));
    add(VisibleEdgesPass(subject, image));
    add(InkPass(subject, image));
    add(DitherPass(subject, image));
  };

  // These draw other views or fewer items, so they come before the frame's own geometry.
  add(OutlinePass(subject));
  add(SolidsPass(subject));
  add(GroundShadowPass(subject));
  add(LightShadowsPass(subject));
  add(OcclusionPass(subject));
  add(GlassBackdropPass(subject));
  add(LightingPass(subject));

  add(CameraSpacePass());
  add(GeometryPass());
  add(VerticesPass());

  // One visit of each tile. The colour needs the tile as it was loaded, and the masks and the
  // blocks overwrite the centres.
  add(ColorPass(subject));
  add(CentresPass());
  add(DataBuffersPass());
  add(ZbufferPass());
  add(SurfaceValuesPass());
  add(WireframePass());
  add(BinsPass());
  add(OverdrawPass());
  add(MaskPiecesPass());
  add(BlocksPass());
  add(SummaryPass());

  add(TracedColorPass(subject));
  add(MasksPass());
  add(ClipPass());
  add(CullPass());

  if (gpu.driver != nullptr) {
    add(DriverPass(gpu));
    add_finish_of(Channel::kGpu);
  }
  add_finish_of(Channel::kColor);
  if (gpu.driver != nullptr) add(DiffPass());
  return passes;
}

}  // namespace rasterd
