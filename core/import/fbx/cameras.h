#pragma once
#include "core/import/fbx/hierarchy.h"

namespace rasterd::fbx {

// Adds the cameras that the author placed, each with a node of its own.
void ReadCameras(const Document& document, const Hierarchy& hierarchy, Model& model);

}  // namespace rasterd::fbx
