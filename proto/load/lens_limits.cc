#include "proto/load/lens_limits.h"

#include "core/frame/lens/through_lens.h"
#include "core/scene/lens.h"

namespace rasterd {

bool HasLens(const SceneSpec& spec) {
  const auto has_lens = [](const Camera& camera) {
    const auto* calibrated = std::get_if<OpenCvCamera>(&camera);
    return calibrated != nullptr && calibrated->distortion;
  };
  if (spec.views.list.empty()) return has_lens(spec.camera);
  return std::ranges::any_of(spec.views.list, has_lens, &ViewSpec::camera);
}

void CheckBendable(const SceneSpec& spec) {
  const auto refuse = [](std::string_view what) { throw NotThroughLens(what, "/distortion"); };
  for (const Output* output : spec.outputs) {
    if ((output->channels & UnbendableChannels()).any()) refuse(output->name);
  }
  if (spec.pipeline.wireframe) refuse("pipeline.wireframe");
  if (spec.gpu.rasterizer == GpuRasterizer::kShader) refuse("gpu.rasterizer");
}

}  // namespace rasterd
