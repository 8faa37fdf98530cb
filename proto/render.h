#pragma once
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/buffer.h"
#include "core/compare/driver.h"
#include "core/output/frame_memory.h"
#include "proto/load/source.h"
#include "proto/report/manifest.h"
#include "proto/request.h"

namespace rasterd {

// Takes each finished output, on the thread that called Render, in the order of OutputNames().
using OutputSink = std::function<void(const std::string& name, Bytes bytes)>;

// Hashing an array takes about as long as drawing it.
enum class Hashing { kNow, kLeftToCaller };

// Loads, poses, draws and encodes, on the caller's oneTBB arena and under its WorkLimits. Views go
// to the sink as they finish, so a render can throw after some were written. Without `gpu`, a
// request that depends on the driver is refused.
Manifest Render(const Request& request, const Source& source, const OutputSink& sink,
                GpuDriver* gpu = nullptr, Hashing hashing = Hashing::kNow);

// An output's file, or the values of a .npy file, which lie where they were drawn.
using OutputValue = std::variant<Bytes, Array>;

// A render's result for a caller in the same process.
struct InMemory {
  Manifest manifest;                 // without hashes, and without the sizes of arrays
  std::vector<OutputValue> outputs;  // as the manifest lists them
};

// Like Render, but it copies no image, and draws in `memory`.
InMemory RenderInMemory(const Request& request, const Source& source, FrameMemory& memory);

}  // namespace rasterd
