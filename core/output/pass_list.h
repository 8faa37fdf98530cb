#pragma once
#include <vector>

#include "core/compare/options.h"
#include "core/frame/pass.h"

namespace rasterd {

// Every pass that a frame of this subject can have, in the order in which they run.
std::vector<Pass> ListPasses(const Subject& subject, const GpuOptions& gpu);

}  // namespace rasterd
