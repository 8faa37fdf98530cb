#pragma once
#include "core/compare/driver.h"

namespace rasterd {

// Makes an OpenGL 4.5 context current, with no window: on the first GPU that gives one, else on
// Mesa's surfaceless platform. Throws if none does.
GpuLimits StartContext();

}  // namespace rasterd
