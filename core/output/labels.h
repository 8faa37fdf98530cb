#pragma once
#include "core/base/buffer.h"
#include "core/output/outputs.h"

// The JSON files of a dataset.
namespace rasterd {

// The view's camera, and each object's pose, masks and boxes. The frame must have its ObjectMasks.
Bytes EncodeLabels(const EncodeContext& context);

// Throws if trainers would take the view's camera for another, and learn a wrong scene.
void CheckTrainersKnow(const ViewsContext::Each& view);

// All the cameras, as NeRF and splat trainers read them. Each must have passed that check.
Bytes EncodeTransforms(const ViewsContext& context);

}  // namespace rasterd
