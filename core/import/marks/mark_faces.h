#pragma once
#include <span>

#include "core/scene/model.h"
#include "core/scene/scene.h"

namespace rasterd {

// Sets the FaceMarks of a model's parts, from how they lie at rest.
void MarkFaces(Model& model);

// Marks the twins among the items at these places, which come from no file.
void MarkTwinsAmong(std::span<Item> items, std::span<const size_t> places);

}  // namespace rasterd
