#pragma once
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/base/error.h"
#include "core/import/files.h"
#include "core/math/color.h"

namespace rasterd {

// A piece of a slicer's object.
struct SlicerVolume {
  bool solid = true;     // else a modifier, a negative volume, or a support blocker or enforcer
  uint8_t filament = 0;  // from 1; 0 leaves it to the object
  // PrusaSlicer's volumes are ranges of one mesh's triangles, the last included.
  uint32_t first_triangle = 0;
  uint32_t last_triangle = 0;
};

struct SlicerObject {
  uint8_t filament = 1;
  std::vector<SlicerVolume> ranges;
  // Bambu Studio's and Orca's volumes, by object id: one for each component that uses the object.
  std::map<uint32_t, std::vector<SlicerVolume>> components;

  [[nodiscard]] SlicerVolume VolumeOf(uint32_t id, size_t use) const {
    const auto found = components.find(id);
    return found != components.end() && use < found->second.size() ? found->second[use]
                                                                   : SlicerVolume();
  }
};

// An object's id, and which of the build items that use it is meant, from 0.
using ObjectInstance = std::pair<uint32_t, uint32_t>;

// What a slicer's project adds to a 3MF file. Empty for other files.
struct SlicerProject {
  std::map<uint32_t, SlicerObject> objects;  // by id in the root part
  std::vector<Rgba8> filament_colors;
  // Bambu Studio and Orca list their plates, which count from 1.
  std::map<ObjectInstance, uint32_t> plates;
  uint32_t plate_count = 0;
  std::string bed_shape;  // PrusaSlicer's setting
};

// `folder` holds the package.
SlicerProject ReadSlicerProject(const FileSource& archive, const std::string& folder,
                                Warnings& warnings);

}  // namespace rasterd
