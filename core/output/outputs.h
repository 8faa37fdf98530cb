#pragma once
#include <functional>
#include <span>
#include <string>

#include "core/base/buffer.h"
#include "core/frame/frame.h"
#include "core/scene/scene.h"
#include "core/scene/view.h"

namespace rasterd {

// Rises whenever a release changes any output of an unchanged scene.
inline constexpr int kImageRevision = 2;

// What an encoder may see of one view.
struct EncodeContext {
  const Frame& frame;
  const View& view;
  const Scene& scene;
  double depth_scale = 1;  // scene units per step of depth.png
};

// A file that a scene can ask for.
struct Output {
  std::string name;   // "color.png"
  Channels channels;  // what each view's frame must hold
  // Makes one view's file. Thread-safe.
  std::function<Bytes(const EncodeContext& context)> encode;
};

// Those of the colour and data buffers, two for each stage, the sheet and the GPU comparison.
std::span<const Output> AllOutputs();

}  // namespace rasterd
