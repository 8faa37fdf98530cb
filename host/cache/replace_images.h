#pragma once
#include <functional>

#include "core/scene/model.h"

namespace rasterd {

// Gives the model what `replace` makes of each of its images. What was shared stays shared.
void ReplaceImages(Model& model, const std::function<EncodedImage(const EncodedImage&)>& replace);

}  // namespace rasterd
