#pragma once
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "core/base/buffer.h"
#include "core/frame/frame.h"
#include "core/scene/camera.h"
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
  double depth_scale = 1;          // scene units per step of depth.png
  const Camera* camera = nullptr;  // what the view was made from, if that is known
};

struct Output;

// What an encoder may see of all the views, once they are drawn.
struct ViewsContext {
  struct Each {
    std::string name;  // the folder of its outputs, or empty
    View view;
    const Camera* camera = nullptr;
  };

  std::span<const Each> views;
  std::span<const Output* const> outputs;  // that each of them has
  double depth_scale = 1;
  std::span<const Bytes> frames;  // of an animation: one for each view
  double fps = 1;
};

// A file that a scene can ask for.
struct Output {
  std::string name;   // "color.png"
  Channels channels;  // what each view's frame must hold
  // Makes one view's file. Thread-safe.
  std::function<Bytes(const EncodeContext& context)> encode;
  // In place of that, makes one file for all the views.
  std::function<Bytes(const ViewsContext& context)> encode_all;
  // Goes with that in an animation, whose views have one size: compresses a view as it is drawn.
  std::function<Bytes(const EncodeContext& context)> encode_frame;
  // May go with encode_all. It throws if a view will not do, which spares drawing them all in vain.
  std::function<void(const ViewsContext::Each& view)> check_view;
  // Set if the file is this image, just as the frame holds it, behind NumPy's header.
  std::optional<Channel> array;
};

// Those of the colour and data buffers, the labels, the animations, two for each stage, the sheet
// and the GPU comparison.
std::span<const Output> AllOutputs();

}  // namespace rasterd
