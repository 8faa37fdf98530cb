#include "proto/view_drawer.h"

#include "proto/load/gpu_setup.h"

namespace rasterd {

const Frame& ViewDrawer::Draw(const Shot& shot) {
  if (!renderer_ || posed_ != shot.posed) {
    renderer_.reset();
    posed_ = shot.posed;
    renderer_.emplace(posed_->scene,
                      limits_ ? ComparedPipeline(spec_, *limits_) : Pipeline(spec_.pipeline),
                      limits_ ? GpuOptionsOf(spec_, *driver_) : GpuOptions(), &workspace_);
  }
  return renderer_->Draw(shot.resolved.view, spec_.NeededChannels());
}

}  // namespace rasterd
