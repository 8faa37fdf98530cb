#include "proto/load/lens_limits.h"

#include "core/frame/lens/through_lens.h"
#include "core/scene/lens.h"

namespace rasterd {

void CheckBendable(const SceneSpec& spec) {
  const auto refuse = [](std::string_view what) { throw NotThroughLens(what, "/distortion"); };
  for (const Output* output : spec.outputs) {
    if ((output->channels & UnbendableChannels()).any()) refuse(output->name);
  }
  if (spec.pipeline.wireframe) refuse("pipeline.wireframe");
  if (spec.gpu.rasterizer == GpuRasterizer::kShader) refuse("gpu.rasterizer");
}

}  // namespace rasterd
