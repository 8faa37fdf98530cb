#pragma once
#include <span>

#include "core/scene/scene.h"
#include "core/scene/view.h"

namespace rasterd {

// The greatest depth of the geometry that lies within the view, hidden or not; 0 if there is none.
// It allows for the pixel by which snapping may move an edge.
double FarthestInView(std::span<const Item> items, const View& view);

}  // namespace rasterd
