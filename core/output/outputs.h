#pragma once
#include <functional>
#include <span>
#include <string>

#include "core/base/buffer.h"
#include "core/frame/frame.h"

namespace rasterd {

// Rises whenever a release changes any output of an unchanged scene.
inline constexpr int kImageRevision = 1;

struct EncodeOptions {
  double depth_scale = 1;  // scene units per step of depth.png
};

// A file that a scene can ask for.
struct Output {
  std::string name;   // "color.png"
  Channels channels;  // what the frame must hold
  std::function<Bytes(const Frame& frame, const EncodeOptions& options)> encode;
};

// Those of the main pass, two for each stage, the sheet and the GPU comparison.
std::span<const Output> AllOutputs();

// Whether one of these images has three or more numbers in each pixel.
bool HasVectorImage(Channels channels);

}  // namespace rasterd
