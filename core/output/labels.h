#pragma once
#include "core/base/buffer.h"
#include "core/output/outputs.h"

// The JSON files of a dataset.
namespace rasterd {

// The view's camera, and each object's pose, masks and boxes. The frame must have its ObjectMasks.
Bytes EncodeLabels(const EncodeContext& context);

// All the cameras, as NeRF and splat trainers read them. Throws if one is not a perspective camera.
Bytes EncodeTransforms(const ViewsContext& context);

}  // namespace rasterd
