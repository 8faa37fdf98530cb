#pragma once
#include <span>
#include <string>
#include <string_view>

#include "core/base/buffer.h"
#include "core/output/frame.h"

namespace rasterd {

// Rises whenever a release changes any output of an unchanged scene.
inline constexpr int kImageRevision = 1;

struct EncodeOptions {
  double depth_scale = 1;  // scene units per step of depth.png
};

// A file that a scene can ask for.
struct Output {
  std::string_view name;  // "color.png"
  std::string_view description;
  Channels channels;  // what the frame must hold
  Bytes (*encode)(const Frame& frame, const EncodeOptions& options);
};

// The one table of outputs.
std::span<const Output> AllOutputs();

}  // namespace rasterd
