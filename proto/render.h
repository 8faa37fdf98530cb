#pragma once
#include <functional>
#include <string>

#include "core/base/buffer.h"
#include "core/compare/driver.h"
#include "proto/load/source.h"
#include "proto/report/manifest.h"
#include "proto/request.h"

namespace rasterd {

// Takes each finished output, on the thread that called Render, in the order of OutputNames().
using OutputSink = std::function<void(const std::string& name, Bytes bytes)>;

// Loads, poses, draws and encodes, on the caller's oneTBB arena and under its WorkLimits. Each view
// goes to the sink before the next is drawn, so a render can throw after some were written.
// Without `gpu`, a request that depends on the driver is refused.
Manifest Render(const Request& request, const Source& source, const OutputSink& sink,
                GpuDriver* gpu = nullptr);

}  // namespace rasterd
