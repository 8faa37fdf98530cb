#pragma once
#include <memory>

#include "core/compare/options.h"
#include "core/frame/frame.h"
#include "core/inspect/explain.h"
#include "core/raster/pipeline.h"
#include "core/scene/scene.h"
#include "core/scene/view.h"

namespace rasterd {

struct Workspace;

// Draws frames of one scene, one at a time, on the caller's oneTBB arena. Between frames it keeps
// memory, and nothing that depends on the camera.
class Renderer {
 public:
  // The scene, with its textures loaded, must outlive the renderer. Channel::kGpu is drawn only
  // with a driver, and then the scene must have no blended surface. A workspace, which keeps the
  // memory for later renderers, must outlive this one too.
  Renderer(const Scene& scene, const Pipeline& pipeline, const GpuOptions& gpu = {},
           Workspace* workspace = nullptr);
  ~Renderer();

  // The frame is valid until the next call.
  const Frame& Draw(const View& view, Channels channels);

  // Draws the colour, and tells how one of its pixels came about. Throws if there is no such pixel.
  Explanation Explain(const View& view, int x, int y);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rasterd
