#pragma once
#include "core/compare/driver.h"

namespace rasterd {

struct GpuOptions {
  GpuDriver* driver = nullptr;  // must outlive the renderer
  Pipeline pipeline;            // of the driver's side
  // With kShader, the colour image is the shader's.
  GpuRasterizer rasterizer = GpuRasterizer::kHardware;
};

}  // namespace rasterd
