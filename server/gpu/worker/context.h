#pragma once
#include "core/compare/driver.h"

namespace rasterd {

// Makes an OpenGL 4.5 context current, with no window: on the first GPU that gives one, else on
// Mesa's surfaceless platform. Throws if none does, or if RASTERD_GPU is "yes" and the driver draws
// in software.
GpuLimits StartContext();

}  // namespace rasterd
