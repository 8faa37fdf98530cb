#pragma once
#include "core/base/buffer.h"
#include "core/base/error.h"

namespace rasterd {

// Warns if `model` is a zip that also holds a scene, since only its model is read.
void WarnOfZippedScene(const SharedBytes& model, Warnings& warnings);

}  // namespace rasterd
