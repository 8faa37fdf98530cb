#pragma once
#include <vector>

#include "core/import/threemf/ledges.h"
#include "core/import/threemf/part.h"

namespace rasterd {

// One layer of a slice stack, in its object's units.
struct Slice {
  double bottom = 0;
  double top = 0;
  Contours outline;
  // For each polygon, the look of the segment that starts at each point; empty if they have none.
  std::vector<std::vector<TriangleProperties>> properties;
  double area = 0;
};

struct SliceStack {
  std::vector<Slice> slices;  // from the lowest, each on the one before
  bool solid = true;          // else its polygons are the open lines of a support
  Warnings warnings;          // for if it is drawn

  [[nodiscard]] double Volume() const;
};

// The stack that `object` of `part` names, with the slices that it refers to. Throws if one of
// those is missing. Of a very large stack, only evenly spread slices are kept, and made thicker.
SliceStack ReadSliceStack(ModelPart& part, pugi::xml_node object, ModelParts& parts);

}  // namespace rasterd
