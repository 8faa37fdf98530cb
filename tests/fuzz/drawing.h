#pragma once
#include "core/scene/model.h"
#include "proto/load/source.h"
#include "proto/request.h"

// Both throw the product's Error, and leave out what is sound but too large to fuzz quickly.
namespace rasterd {

// Aborts if a mesh breaks what the kernels trust. Then poses and draws the model at a tiny size, in
// the way that `choice` picks.
void CheckAndDraw(Model model, size_t choice);

// Renders the scene and explains one of its pixels.
void DrawIfSmall(const Request& request, const Source& source);

}  // namespace rasterd
