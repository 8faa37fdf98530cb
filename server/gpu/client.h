#pragma once
#include "core/compare/driver.h"

namespace rasterd {

// This process's rasterd-gpu. It is started on first use and kept, serves one session at a time,
// and is replaced after a crash or a hang. It ends when this process does.
GpuDriver* GpuWorker();

}  // namespace rasterd
