#pragma once
#include <cstddef>
#include <cstdint>

namespace rasterd {

// Which of a slicer project's plates an object shows.
struct ShownPlate {
  size_t object = 0;   // its position in the scene
  uint32_t plate = 0;  // from 1, or kAllPlates
  uint32_t count = 0;
};

}  // namespace rasterd
