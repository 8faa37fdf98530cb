#pragma once
#include "core/import/threemf/looks.h"
#include "core/import/threemf/slices.h"

namespace rasterd {

struct SliceMesh {
  BareSurface surface;
  Vec3 origin;  // add this to a position to get the file's
};

// The stepped surface of the stack: upright walls, and the ledges between them.
SliceMesh MeshSlices(const SliceStack& stack);

}  // namespace rasterd
