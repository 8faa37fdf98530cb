#pragma once
#include <vector>

#include "core/frame/lens/lens_map.h"
#include "core/frame/masks.h"

namespace rasterd {

// Puts the masks of a picture together from those of its blocks' fine grids. Each pixel takes the
// very sample that its ids do.
class BentMasks {
 public:
  void Add(const LensMap& map, const LensBlock& block, const ObjectMasks& of_fine_grid);
  ObjectMasks Finish() &&;

 private:
  ObjectMasks masks_;  // whose runs are in no order until they are finished
};

}  // namespace rasterd
